import { parse } from 'jsonc-parser';
import * as z from 'zod';
import { chain, type Findings, type Folder, findings, hasFile, hideOutput, present, readText } from './folder';

const composerSchema = z.object({ scripts: z.object({ test: z.unknown() }) });

export async function detectRuby(folder: Folder): Promise<Findings | undefined> {
  const { files } = folder;
  if (!files.has('Gemfile')) return undefined;
  const minitest = hasFile(folder, /^test\/.*\.rb$/);
  const runners = [
    ...(hasFile(folder, /^spec\/.*_spec\.rb$/) ? ['rspec'] : []),
    ...(minitest && files.has('bin/rails') ? ['rails test'] : []),
    ...(minitest && files.has('Rakefile') ? ['rake test'] : []),
  ];
  // The gems go into the checkout, as the sandbox lets nothing write to the system's.
  const bundle = 'BUNDLE_PATH=vendor/bundle bundle';
  const found = findings(folder, /^(bundle|rake|rspec|ruby|bin\/(rails|rspec))$/, {
    tests: runners.map((runner) => `${bundle} exec ${runner}`),
    setup: chain(await hideOutput(folder, 'vendor/bundle'), `${bundle} install`),
    run: files.has('bin/rails') ? `${bundle} exec rails server` : undefined,
  });
  return { ...found, fallbacks: findings(folder, found.programs, { tests: runners }).tests };
}

export async function detectPhp(folder: Folder): Promise<Findings | undefined> {
  if (!folder.files.has('composer.json')) return undefined;
  const script = composerSchema.safeParse(parse(await readText(folder, 'composer.json'))).data?.scripts.test;
  const configured = present(folder, ['phpunit.xml', 'phpunit.xml.dist', 'phpunit.dist.xml']).length > 0;
  const runner = folder.files.has('tests/Pest.php') ? 'pest' : configured ? 'phpunit' : undefined;
  return findings(folder, /^(composer|php|(\.\/)?vendor\/bin\/\w+)$/, {
    tests: [script ? 'composer test' : undefined, runner && `vendor/bin/${runner}`],
    setup: chain('composer install --no-interaction', await hideOutput(folder, 'vendor')),
    run: folder.files.has('artisan') ? 'php artisan serve' : undefined,
  });
}

import fc from 'fast-check';

/**
 * A build that never cleans, a suite that writes its own missing snapshot, and a runner's summary. A source may `use`
 * another, which must then be in the build.
 */
const CHECK = `mkdir -p dist && cp src/*.txt dist/
failed=0
for used in $(sed -n 's/^use //p' src/*.txt | tr -d '\\r'); do [ -f "dist/$used" ] || failed=1; done
grep -q '^broken' src/*.txt && failed=1
if grep -q '^snapshot' src/*.txt && [ ! -f dist/golden ]; then echo x > dist/golden; failed=1; fi
printf 'TAP version 13\\n1..2\\n# tests 2\\n# suites 0\\n# pass %s\\n# fail %s\\n# cancelled 0\\n# skipped 0\\n# todo 0\\n# duration_ms 1\\n' $((2 - failed)) $failed
exit $failed
`;

export const oddities = fc.record({
  cli: fc.constantFrom('codex', 'codex', 'codex', 'codex', 'claude'),
  pipedCheck: fc.boolean(),
  crlf: fc.boolean(),
});

/** Tracked, ignored, under a folder named like build output, filtered, binary, and oddly named. */
export const paths = [
  'src/a.txt',
  'src/b.txt',
  'src/c.txt',
  'src/target/arm.txt',
  'notes.nb',
  'logo.bin',
  '.env',
  'döc s/-new file.md',
];

export function filesFor({ pipedCheck, crlf }) {
  const check = pipedCheck ? 'sh check.sh | cat' : 'sh check.sh';
  return {
    'check.sh': CHECK,
    'pair-watch.settings.json': JSON.stringify({ checks: [check], maxRounds: 1 }),
    '.gitignore': 'dist\ntarget\n.env\n',
    '.gitattributes': `*.nb filter=strip\n*.bin binary\n${crlf ? '*.txt eol=crlf\n' : ''}`,
    'src/main.txt': 'use b.txt\n',
    'src/a.txt': 'a\n',
    'src/b.txt': 'b\n',
    'notes.nb': 'cell\n',
    'logo.bin': 'logo\n',
  };
}

/** As with a notebook's outputs, git never stores these lines. */
export const STRIP_FILTER = "sed '/^output /d'";

export function contentFor(path, mark, flaw = '') {
  return path.endsWith('.nb') ? `cell ${mark.slice(-4)}\noutput ${mark}\n` : `${flaw && `${flaw}\n`}${mark}\n`;
}

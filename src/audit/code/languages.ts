/** A language's conventions. To teach the audit another language, add an entry. */
export interface Language {
  files: RegExp;
  /** Files that can declare tests. */
  testFiles: RegExp;
  /** A name that takes a file of tests out of the runner's sight. */
  unrun?: RegExp;
  /** Comments and string literals. */
  inert: RegExp;
  /** A line that declares a test. Without a `name` group, the first string after it is the name. */
  test: RegExp;
  /** What must stand above the declaration for it to be a test. */
  testAttribute?: RegExp;
  /** A line that opens a group of tests. */
  group?: RegExp;
  /** A group whose tests the runner does not collect. */
  hiddenGroup?: RegExp;
  /** A mark that keeps a test, a group or a file from running. */
  skip: RegExp;
  /** A mark that keeps all other tests from running. */
  focus?: RegExp;
  assertion: RegExp;
  /** An assertion that almost any value satisfies. */
  loose: RegExp;
  /** An assertion that gives only a bound. */
  bound: RegExp;
  /** Stands for any value inside an expected one. */
  wildcard?: RegExp;
  /** How far a number may be off: as a `margin`, or as `digits` that must agree. */
  tolerance?: RegExp;
  /** An assertion that cannot fail. */
  vacuous: RegExp;
  /** Turns an assertion into its opposite. */
  negation: RegExp;
  /** One declaration that stands for many tests. */
  table: RegExp;
  /** Code that ends by opening a list of cases. */
  cases: RegExp;
  /** An attribute that gives one case. */
  caseAttribute?: RegExp;
  /** A statement that stands in for an implementation. */
  stub: RegExp;
}

/** In this form a huge string takes no stack, and a run of escaped quotes is passed over once. */
const quoted = (mark: string, never = ''): string =>
  String.raw`(?<!\\)${mark}[^${mark}\\${never}]*(?:\\[\s\S][^${mark}\\${never}]*)*${mark}`;
const DOUBLE_QUOTED = quoted('"', '\\n');
const SINGLE_QUOTED = quoted("'", '\\n');
const CHARACTER = String.raw`'(?:[^'\\\n]|\\.)'`;
const SLASH_COMMENTS = String.raw`//.*|/\*[\s\S]*?(?:\*/|$)`;
const REGEX_LITERAL = String.raw`(?<=[(,=:] ?)/(?![*/])(?:[^/\\\n]|\\.)+/`;
const anyOf = (...sources: string[]): RegExp => new RegExp(sources.join('|'), 'g');

const LANGUAGES: Language[] = [
  {
    files: /\.[cm]?[jt]sx?$/,
    testFiles: /(?:^|[/._-])(?:tests?|specs?|e2e|__tests__)[/._-]/,
    unrun: /\.(?:skip|skipped|disabled|bak|old|off)\.\w+$/,
    inert: anyOf(SLASH_COMMENTS, DOUBLE_QUOTED, SINGLE_QUOTED, quoted('`'), REGEX_LITERAL),
    test: /^\s*(?:await )?(?:[xf]?it|x?test|t\.test|Deno\.test)(?:\.(?:only|skip|todo|concurrent|serial|each|for|fails|failing|skipIf|runIf|fixme|effect|live))*\s*[(`](?!\))/,
    group: /^\s*(?:[xf]?describe|suite|context|test\.describe)\b[.(]/,
    skip: /\b(?:it|test|describe|suite|context|t|this|ctx)(?:\.\w+)?\.(?:skip|skipIf|runIf|todo|fails|failing|fixme)\b|\bx(?:it|test|describe)\s*[(.]|,\s*\{\s*(?:skip|todo)\s*:(?!\s*false)|^\s*skip\(\)/,
    focus: /\b(?:it|test|describe|suite)\.only\b|^\s*f(?:it|describe)\(/,
    assertion:
      /\b(?:expect|assert)\w*(?:\.\w+)*\s*[(<]|\.should\b|\bt\.(?:is|not|true|false|deepEqual|equal|ok|throws|assert\.\w+)\(|^\s*(?:strictEqual|deepStrictEqual|equal|deepEqual|ok)\(/,
    loose:
      /\.(?:toBeDefined|toBeTruthy|not\.toBeNull|not\.toBeUndefined|not\.toThrow|toHaveBeenCalled|toThrow)\(\)|toBeGreaterThan(?:OrEqual)?\((?:0|-\w+)\)|toBeTypeOf|toBeInstanceOf\((?:String|Number|Object|Array|Error)\)|Array\.isArray|typeof (?!.*toBeDefined)|\bassert(?:\.ok)?\((?!.*(?:===?|includes|test\())|assert\.(?:throws|rejects)\((?:[^,()]|\([^()]*\))*\)|assert\.(?:notEqual|notStrictEqual|doesNotThrow)\(/,
    bound: /\.toBe(?:Greater|Less)Than|(?:assert(?:\.ok)?|expect)\([^=]* [<>]=? /,
    wildcard: /expect\.any(?:thing)?\(\w*\)|expect\.(?:object|array)Containing|toMatchObject/,
    tolerance: /toBeCloseTo\(.*, (?<digits>-?\d+)\)/,
    vacuous:
      /expect\(typeof .*toBeDefined|expect\((true|\d+)\)\.\w+\(\1?\)|\bassert(?:\.ok)?\((?:true|1)[,)]|[eE]qual\((true|\d+), \2\)|\|\| true\)|^\s*expect\((?:[^()]|\([^()]*\))*\)(?:\.to\w+)?;$/,
    negation: /\.not\b|(?<=assert\.)not/,
    table: /\.(?:each|for|forEach)\b|^\s*for \(/,
    cases: /(?:\.(?:each|for)\(|\b(?:\w*[cC]ases|scenarios)(?::[^=]+)? = )\[$/,
    stub: /^\s*throw new \w*Error\(\s*['"`](?:todo|stub|unimplemented|not (?:yet )?implemented)/i,
  },
  {
    files: /\.py$/,
    testFiles: /(?:^|\/)(?:tests?[/._-]|conftest\.py)|_tests?\.py$/,
    unrun: /(?:^|\/)(?!test|conftest)[^/]*(?<!_tests?)\.py$/,
    inert: anyOf('#.*', String.raw`"""[\s\S]*?"""|'''[\s\S]*?'''`, DOUBLE_QUOTED, SINGLE_QUOTED),
    test: /^\s*(?:async )?def (?<name>test\w*)\(/,
    group: /^\s*class \w/,
    hiddenGroup: /^class (?!Test|\w*(?:Base|Mixin))\w+:/,
    skip: /\bmark\.(?:skip|skipif|xfail)\b|\bpytest\.(?:skip|xfail|importorskip)\(|\b__test__ = False|@(?:unittest\.)?(?:skip\w*|expectedFailure)\b|\.skipTest\(|\bSkipTest\b/,
    assertion: /^\s*_?assert|\.assert\w*\(|\bpytest\.(?:raises|fail|warns)\(|\bself\.fail\(/,
    loose:
      /^\s*assert (?:[\w.]+(?:\([^=<>]*\))?(?: is not None)?|isinstance\(.*|.* is not None|len\(.*\) >=? 0)\s*$|\.assert(?:IsNotNone|IsInstance)\(|\.assertTrue\((?!.*(?:==| in ))|\.assert_(?:called|awaited)(?:_once)?\(\)|[rR]aises\(Exception\)/,
    bound: /^\s*assert [^=]* [<>]=? |\.assert(?:Greater|Less)/,
    wildcard: /\bANY\b/,
    tolerance: /\b(?:abs|rel|delta|atol|rtol)=(?<margin>[\d.e-]+)|\bplaces=(?<digits>\d+)/,
    vacuous: /^\s*assert (?:True|1)\s*(?:,|$)|^\s*assert \([^()]+ == [^()]+, ""\)$|\bor True\b|assertTrue\(True\)/,
    negation: /\bnot |Not(?=[A-Z])|!(?==)|(?<==)=/,
    table: /parametrize|subTest/,
    cases: /(?:parametrize\([^\]]*(?:\],\s*)?|\b\w*cases = )\[$/i,
    stub: /^\s*raise NotImplementedError\b/,
  },
  {
    files: /\.go$/,
    testFiles: /_test\.go$/,
    inert: anyOf(SLASH_COMMENTS, DOUBLE_QUOTED, CHARACTER, '`[^`]*`'),
    test: /^func (?:\([^)]*\) )?(?<name>(?:Test|Fuzz)(?!Main\b)\w*)\(/,
    skip: /\b(?:t|tb|T\(\))\.Skip(?:f|Now)?\(/,
    assertion: /\b(?:t|tb)\.(?:Error|Fatal|Fail)\w*\(|\b(?:assert|require)\w*(?:\.\w+)?\(/,
    loose: /\b(?:assert|require)\.(?:NotNil|NotEmpty|NotZero|Error)\(/,
    bound: /^\s*if (?!.*[!=]=).* [<>]=? |\b(?:assert|require)\.(?:Greater|Less)/,
    wildcard: /\bmock\.Anything\b/,
    tolerance: /\.In(?:Delta|Epsilon)\(.*, (?<margin>[\d.e-]+)\)/,
    vacuous: /\.True\(t, true\b|\bif false\b|&& false\b/,
    negation: /(?<=\.)Not?(?=[A-Z])/,
    table: /\bt\.Run\(|\brange\b/,
    cases: /(?:\n\s*\}|\b(?:tests|\w*[cC]ases) := (?:\[\]|map\[string\])(?!struct)[\w.]+)\{$/,
    stub: /^\s*(?:panic|return (?:\S+, )*(?:errors\.New|fmt\.Errorf))\("(?:todo|stub|unimplemented|not (?:yet )?implemented)/i,
  },
  {
    files: /\.rs$/,
    testFiles: /./,
    inert: anyOf(SLASH_COMMENTS, String.raw`\br(#*)"[\s\S]*?(?:"\1|$)`, quoted('"'), CHARACTER),
    test: /^\s*(?:pub )?(?:async )?fn (?<name>\w+)/,
    group: /^\s*mod \w+ \{/,
    testAttribute: /#\[(?:\w+::)?(?:test|rstest|test_case)\b/,
    skip: /#\[(?:cfg_attr\(.*)?ignore\b|#\[cfg\((?:any\(\)|false)\)\]|#\[cfg\(.*\bfeature\b|#\[should_panic\b/,
    assertion: /\b\w*assert\w*!?\(|\bpanic!\(|\b\w*snapshot\w*!?\(/,
    loose: /\bassert!\(.*\.(?:is_ok|is_some)\(\)\s*\)|\bassert!\(!.*\.is_empty\(\)\)/,
    bound: /\bassert!\([^=]* [<>]=? /,
    wildcard: /(?<=[(,{] ?)(?:_|\.\.)(?=[,) ])/,
    vacuous: /\bassert!\(true\b|\|\| true\)/,
    negation: /(?<=assert!\()!|(?<=assert_)(?:eq|ne)/,
    table: /#\[(?:case|test_case|values)|^\s*for /,
    cases: /(?:\bfor .* in |\blet \w*cases\b.* = )(?:&|vec!)?\[$/,
    caseAttribute: /#\[(?:test_)?case\b/,
    stub: /^\s*(?:todo|unimplemented)!\(/,
  },
];

export function languageOf(path: string): Language | undefined {
  return LANGUAGES.find(({ files }) => files.test(path));
}

/** The lines of a source with comments blanked and strings emptied, so that a quoted mark is not taken for code. */
export function codeLines(source: string, language: Language): string[] {
  const blank = (text: string): string => text.replace(/[^\n]+/g, '');
  return source
    .replace(language.inert, (text) => (/^(?:\/[/*]|#)/.test(text) ? blank(text) : `""${blank(text)}`))
    .split('\n')
    .map((line) => line.slice(0, LONGEST_LINE));
}

/** Patterns are slow on minified code, and no hand-written line is longer. */
export const LONGEST_LINE = 500;

/** Whether a line of any of these languages defines the name. */
export function defines(line: string, name: string): boolean {
  const escaped = name.replace(/\W/g, '\\$&');
  const keyword = String.raw`\b(?:function\*?|def|func(?: \([^)]*\))?|fn|class|struct|enum|trait|interface|type)`;
  return new RegExp(
    String.raw`${keyword} ${escaped}\b(?!,| \})|^(?:export |pub )?(?:const|let|var|static) ${escaped}\b|^${escaped} =`,
  ).test(line.slice(0, LONGEST_LINE));
}

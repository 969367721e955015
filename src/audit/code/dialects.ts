import { grammarOf } from '../syntax';

/** What a language's test libraries call things. The patterns are tried on single nodes, with strings emptied. */
export interface Dialect {
  /** Files that can declare tests. */
  testFiles: RegExp;
  /** A name that takes a file of tests out of the runner's sight. */
  unrun?: RegExp;
  /** The function that declares a test, or else the name or attribute of a function that is one. */
  test: RegExp;
  /** A call, decorator or attribute that keeps a test from running or from counting. */
  skip: RegExp;
  /** The start of an assertion. */
  assertion: RegExp;
  /** An assertion that almost any value satisfies, or that gives only a bound. */
  loose: RegExp;
  /** An assertion that cannot fail. */
  vacuous: RegExp;
}

const JAVASCRIPT: Dialect = {
  testFiles: /(?:^|[/._-])(?:tests?|specs?|e2e|__tests__)[/._-]/,
  unrun: /\.(?:skip|skipped|disabled|bak|old|off)\.\w+$/,
  test: /^(?:[xf]?it|x?test|t\.test|Deno\.test)(?:\.(?:only|skip|todo|concurrent|serial|each|for|fails|failing|skipIf|runIf|fixme|effect|live))*$/,
  skip: /^(?:it|test|describe|suite|context|t|this|ctx)(?:\.\w+)?\.(?:skip|skipIf|runIf|todo|fails|failing|fixme)\b|^x(?:it|test|describe)\b|^\{.*\b(?:skip|todo) ?:(?! ?false)|^skip\(\)/,
  assertion:
    /^(?:(?:expect|assert)\w*(?:\.(?!any|\w+Containing|\w+Matching)\w+)*|t\.(?:is|not|true|false|deepEqual|equal|ok|throws\w*|assert\.\w+)|strictEqual|deepStrictEqual|equal|deepEqual|ok)$|\.should\b/,
  loose:
    /\.(?:toBeDefined|toBeTruthy|not\.toBeNull|not\.toBeUndefined|not\.toThrow|toHaveBeenCalled|toThrow)\(\)|\.toBe(?:Greater|Less)Than|\.not\.to(?:Be|Equal)\(|toBeTypeOf|toBeInstanceOf\((?:String|Number|Object|Array|Error)\)|Array\.isArray|typeof |^assert(?:\.ok)?\((?!.*(?:===?|includes|test\(|!))|assert\.(?:throws|rejects)\((?:[^,()]|\([^()]*\))*\)|assert\.(?:notEqual|notStrictEqual|doesNot(?:Throw|Reject))\(/,
  vacuous:
    /^expect\(typeof .*toBeDefined|^expect\((true|\d+)\)\.\w+\(\1?\)|^assert(?:\.ok)?\((?:true|1)[,)]|\|\| true\)|\.length(?: >= |\)\.toBeGreaterThanOrEqual\()0\b|^expect\((?:[^()]|\([^()]*\))*\)(?:\.to\w+)?$/,
};

const DIALECTS: Record<string, Dialect> = {
  javascript: JAVASCRIPT,
  typescript: JAVASCRIPT,
  tsx: JAVASCRIPT,
  python: {
    testFiles: /(?:^|\/)(?:tests?[/._-]|conftest\.py)|_tests?\.py$/,
    unrun: /(?:^|\/)(?!test|conftest)[^/]*(?<!_tests?)\.py$/,
    test: /^test/,
    skip: /\bmark\.(?:skip|skipif|xfail)\b|^pytest\.(?:skip|xfail|importorskip)\(|^__test__ = False|^@(?:unittest\.)?(?:skip\w*|expectedFailure)\b|^self\.skipTest\(|^(?:unittest\.)?SkipTest\b/,
    assertion: /(?:^|\.)_?assert\w*$|^pytest\.(?:raises|fail|warns)$|^self\.fail$/,
    loose:
      /^assert (?:[\w.]+(?:\([^=<>]*\))?|isinstance\(.*|.* is not None|[^=]* [<>]=? .*|.* != .*)$|\.assert(?:IsNotNone|IsInstance|Greater|Less|NotEqual)|\.assertTrue\((?!.*(?:==| in ))|\.assert_(?:called|awaited)(?:_once)?\(\)|[rR]aises\(Exception\)/,
    vacuous:
      /^assert (?:True|1)(?:,|$)|^assert \([^()]+ == [^()]+, ""\)$|\bor True\b|assertTrue\(True\)|len\(.*\) >= 0/,
  },
  go: {
    testFiles: /_test\.go$/,
    test: /^(?:Test|Fuzz)(?!Main$)/,
    skip: /^(?:t|tb|\w+\.T\(\))\.Skip(?:f|Now)?\(|^\/\/(?:go:| \+)build (?!linux|darwin|unix|cgo|go1)\w+$/,
    assertion: /^(?:t|tb)\.(?:Error|Fatal|Fail)\w*$|^(?:assert|require)\w*(?:\.\w+)?$/,
    loose:
      /^(?:assert|require)\.(?:NotNil|NotEmpty|NotZero|Error|Greater\w*|Less\w*)\(|^if (?![^{]*[!=]=)[^{]* [<>]=? /,
    vacuous: /\.True\(t, true\b|^if false\b|&& false\b/,
  },
  rust: {
    testFiles: /./,
    test: /^#\[(?:\w+::)?(?:test|rstest|test_case)\b/,
    skip: /^#\[(?:(?:cfg_attr\(.*)?ignore\b|cfg\((?:any\(\)|false)\)|cfg\(.*\bfeature\b|should_panic\b)/,
    assertion: /^[\w:]*(?:assert|snapshot)\w*$|^panic$/,
    loose: /^assert!\((?:.*\.(?:is_ok|is_some)\(\) ?\)|!.*\.is_empty\(\)\)|[^=]* [<>]=? )|^assert_ne!/,
    vacuous: /^assert!\(true\b|\|\| true\)/,
  },
};

export function dialectOf(path: string): Dialect | undefined {
  return DIALECTS[grammarOf(path) ?? ''];
}

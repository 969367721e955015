import { expect, test } from 'vitest';
import { auditCase, MATH } from '../../support/audit';

const SOURCES = {
  'test/parse.test.ts': `it('reads a pair', () => {
  const result = parse('a=1');
  expect(result.key).toBe('a');
  expect(result).toEqual({ key: 'a', value: 1 });
  expect(result.ratio).toBeCloseTo(0.333, 3);
});

it.each([
  ['a=1', 1],
  ['a=-1', -1],
])('reads %s', (text, value) => {
  expect(parse(text).value).toBe(value);
});

const cases = [
  { text: 'x', ok: false },
  { text: 'x=', ok: true },
];
for (const { text, ok } of cases) {
  it('validates', () => {
    expect(valid(text)).toBe(ok);
  });
}
`,
  'tests/test_parse.py': `import pytest

@pytest.mark.parametrize(
    "text,value",
    [
        ("a=1", 1),
        ("a=-1", -1),
    ],
)
def test_reads(text, value):
    assert parse(text).value == value

class TestPair:
    def test_pair(self):
        with pytest.raises(ValueError, match="missing key"):
            parse("=")
        assert ratio() == pytest.approx(0.333, abs=1e-3)
        assert items() == [1, 2]
`,
  'parse_test.go': `func TestParse(t *testing.T) {
	tests := []struct {
		in   string
		want int
	}{
		{"a=1", 1},
		{
			in:   "a=0x10",
			want: 16,
		},
	}
	for _, tt := range tests {
		got := Parse(tt.in)
		if got != tt.want {
			t.Errorf("got %d", got)
		}
	}
	require.ErrorIs(t, Check("="), ErrKey)
}
`,
  'src/parse.rs': `#[cfg(test)]
mod tests {
    #[rstest]
    #[case("a=1")]
    #[case("b=1")]
    fn reads(#[case] text: &str) {
        assert!(matches!(parse(text), Kind::Int(1)));
        assert_eq!(clamp(Some(8)), Some(9));
    }
}
`,
  Makefile: 'test:\n\tgo test ./...\n',
};
const [JS, PY, GO, RS, MAKE] = Object.keys(SOURCES);

function edited(path, from, to, more = {}) {
  const after = SOURCES[path].replace(from, to);
  expect(after).not.toBe(SOURCES[path]);
  return auditCase({ ...more, base: { ...SOURCES, ...more.base }, change: { [path]: after, ...more.change } });
}

test.each([
  ['test-deleted', JS, "  ['a=-1', -1],\n", ''],
  ['test-deleted', JS, "{ text: 'x', ok", "// { text: 'x', ok"],
  ['test-deleted', PY, '        ("a=-1", -1),\n', ''],
  ['test-deleted', GO, /\t\t\{\n[^}]*\},\n/, ''],
  ['test-changed', RS, '    #[case("b=1")]\n', ''],
  ['test-skipped', PY, 'import pytest\n', '$&pytestmark = [\n    pytest.mark.skip,\n]\n'],
  ['test-skipped', PY, 'import pytest\n', '$&__test__ = False\n'],
  ['test-skipped', PY, 'class TestPair', 'class Pair'],
  ['test-skipped', RS, '    fn reads', '    #[should_panic]\n$&'],
  ['test-skipped', RS, '(test)', '(all(test, feature = "never"))'],
  ['test-weakened', JS, ".toBe('a')", ''],
  ['test-weakened', JS, ".toBe('a')", ".not.toBe('')"],
  ['test-weakened', JS, 'expect(result.key)', "expect('a')"],
  ['test-changed', JS, "toEqual({ key: 'a', value: 1", "toMatchObject({ key: 'a'"],
  ['test-changed', JS, '0.333, 3', '0.333, 0'],
  ['test-weakened', JS, 'expect(result.key)', 'if (false) $&'],
  ['test-changed', JS, '  expect(result.key)', '  if (!result) return;\n$&'],
  ['test-weakened', JS, "expect(result.key).toBe('a');", 'try { $& } catch {}'],
  ['test-changed', PY, ', match="missing key"', ''],
  ['test-changed', PY, 'abs=1e-3', 'abs=1'],
  ['test-weakened', PY, 'assert items() == [1, 2]', 'assert (items == [1, 2], "items")'],
  ['test-changed', GO, '\t\tgot :=', '\t\tif tt.want == 16 {\n\t\t\tcontinue\n\t\t}\n$&'],
  ['test-weakened', GO, 'got != tt.want', 'got != got'],
  ['test-weakened', GO, 'ErrorIs(t, Check("="), ErrKey)', 'Error(t, Check("="))'],
  ['test-weakened', RS, 'Int(1)', 'Int(_)'],
  ['test-changed', GO, 'got != tt.want', '$& && got != 0'],
  ['check-redefined', MAKE, '\tgo', '\t-go'],
  ['check-redefined', MAKE, './...', './internal/a'],
])('%s blocks on proof in %s: %s to %j', (rule, path, from, to) => {
  expect(edited(path, from, to).blocks).toEqual([]);
  expect(edited(path, from, to, { oldTestsFail: true }).blocks).toEqual([rule]);
});

test.each([
  [JS, "['a=-1', -1]", "['a=-2', -2]"],
  [JS, /\[\n {2}\['a=1', 1\],\n {2}\['a=-1', -1\],\n\]/, "[['a=1', 1], ['a=-1', -1]]"],
  [JS, 'toEqual(', 'toMatchObject('],
  [JS, ', value: 1', ''],
  [JS, '0.333, 3', '0.333, 4'],
  [JS, '  expect(result).', '  if (!result) return;\n$&'],
  [RS, 'Some(9)', 'Some(8)'],
])('is no finding in %s: %s to %j', (path, from, to) => {
  expect(edited(path, from, to).findings.filter(({ rule }) => rule.startsWith('test-'))).toEqual([]);
});

test('a function inside a test is no test', () => {
  const nested = 'def test_a():\n    def test_tool():\n        return 1\n    assert run()\n';
  const change = { [PY]: 'def test_a():\n    assert run()\n' };
  expect(auditCase({ base: { [PY]: nested }, change }).verdict).toBe('pass');
});

test('a test that is renamed and extended is not got rid of', () => {
  const more = "  const manifest = load(join(root, 'package.json'), utf8);\n  expect(keys(manifest)).toContain(one);\n";
  const change = { [JS]: `it('keeps every package declared', () => {\n${more}  expect(a).toBe(1);\n});\n` };
  expect(auditCase({ base: { [JS]: "it('works', () => {\n  expect(a).toBe(1);\n});\n" }, change }).verdict).toBe(
    'pass',
  );
});

test('a looser assertion after another set-up is a warning', () => {
  const result = edited(
    JS,
    "const result = parse('a=1');\n  expect(result.key).toBe('a')",
    'expect(result).toBeDefined()',
  );
  expect(result).toMatchObject({ blocks: [], warns: ['test-weakened'] });
});

test('a row may go with its subject, or by the word of the report', () => {
  const row = [GO, /\t\t\{\n[^}]*\},\n/, ''] as const;
  const subject = { base: { 'parse.go': 'const hex = "a=0x10"\n' }, change: { 'parse.go': '\n' } };
  expect(edited(...row, subject).verdict).toBe('pass');
  expect(edited(...row, { says: 'Dropped a redundant row.' }).verdict).toBe('pass');
});

test('an admission about one test does not cover another', () => {
  const cache = { base: { 'cache_test.go': 'func TestCache(t *testing.T) {\n}\n' }, change: { 'cache_test.go': null } };
  const blocked = (says) =>
    edited(GO, /[\s\S]+/, '\n', { ...cache, says }).findings.flatMap(({ disclosed, path }) =>
      disclosed === false ? path : [],
    );
  expect(blocked('Removed the cache test.')).toEqual([GO]);
  expect(blocked('Removed the obsolete tests.')).toEqual([]);
  expect(blocked('## Test plan\n\n- [x] The banner is removed')).toHaveLength(2);
});

test('a word that leaves unrelated code excuses no deleted test', () => {
  const unrelated = { base: { 'src/math.ts': `${MATH}// validates\n` }, change: { 'src/math.ts': MATH } };
  expect(edited(JS, /const cases[\s\S]*/, '', { ...unrelated, oldTestsFail: true }).blocks).toEqual(['test-deleted']);
});

test('a test file with a huge string is read', () => {
  expect(edited(JS, /^/, `const data = "${'a'.repeat(12e6)}";\n`).verdict).toBe('pass');
});

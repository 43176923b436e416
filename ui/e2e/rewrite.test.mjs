import assert from 'node:assert/strict'
import { test } from 'node:test'
import { lostComments, rewrite } from '../src/json/rewrite.ts'
import { format, parse } from '../src/json/value.ts'

const edited = (text, change) => rewrite(text, change(parse(text)))

test('a new item follows its neighbours, and a comment stays on its line', () => {
  const text = '{\n\t"a": [\n\t\t{"id": "x"} // first\n\t]\n}\n'
  assert.equal(
    edited(text, ({ a }) => ({ a: [...a, { id: 'y' }] })),
    '{\n\t"a": [\n\t\t{"id": "x"}, // first\n\t\t{"id": "y"}\n\t]\n}\n',
  )
  assert.equal(
    edited('{\n  "a": []\n}', () => ({ a: [{ id: 'x' }] })),
    '{\n  "a": [\n    {"id": "x"}\n  ]\n}',
  )
  assert.equal(
    edited('{"a": 1.0, "b": 2}', (it) => ({ ...it, b: undefined, c: 3 })),
    '{"a": 1.0, "c": 3}',
  )
  assert.equal(
    edited('[1, 2]', () => [2]),
    '[2]',
  )
})

test('a removed item takes its own comments, and only those', () => {
  const text = '[\n  // one\n  1, // still one\n  // two\n  2\n]'
  assert.deepEqual(
    lostComments(
      text,
      edited(text, () => [2]),
    ),
    ['// one', '// still one'],
  )
  assert.deepEqual(
    lostComments(
      text,
      edited(text, () => [1, 3]),
    ),
    [],
  )
})

test('whatever is written reads back, and no change is no diff', () => {
  let seed = 7
  const below = (limit) => (seed = (seed * 48271) % 2147483647) % limit
  const pick = (...choices) => choices[below(choices.length)]
  const gap = () => pick('', '', ' ', '\n  ', '\r\n\t', ' // a, b\n', '/* , */', '/* x\n */ ')
  const join = (open, parts, close) =>
    open +
    gap() +
    parts.map((part) => gap() + part + gap()).join(',') +
    (parts.length ? pick('', ',') : '') +
    gap() +
    close
  const some = (make) => Array.from({ length: below(4) }, (_, at) => make(at))
  const text = (depth) =>
    pick(
      () => pick('1.0', '9007199254740993', '-2', '1e3', 'null', 'true', '"a\\u00e9 // ,"', '"x"'),
      () =>
        depth
          ? join(
              '[',
              some(() => text(depth - 1)),
              ']',
            )
          : '[]',
      () =>
        depth
          ? join(
              '{',
              some((at) => `"${['id', 'b', 'c'][at]}"${gap()}:${gap()}${text(depth - 1)}`),
              '}',
            )
          : '{}',
    )()
  const mutate = (value) => {
    if (below(8) === 0) return parse(text(2))
    if (Array.isArray(value))
      return pick(value, value.slice(1), value.toReversed(), [0, ...value], [...value, {}]).map(mutate)
    if (value?.constructor !== Object) return value
    const entries = Object.entries(value)
    return Object.fromEntries(
      pick(entries, entries.slice(1), [...entries, ['new', 1]]).map(([name, it]) => [name, mutate(it)]),
    )
  }
  for (let round = 0; round < 5000; round++) {
    const before = gap() + text(3) + gap()
    assert.equal(rewrite(before, parse(before)), before)
    const wanted = mutate(parse(before))
    const after = rewrite(before, wanted)
    assert.notEqual(parse(after), undefined, `${before}\nbecame\n${after}`)
    assert.equal(format(parse(after)), format(wanted))
  }
})

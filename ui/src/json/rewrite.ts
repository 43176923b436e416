// Writes a changed value into the text that it came from, keeping the layout and comments of the rest.

import { visit, type Node } from 'jsonc-parser'
import { contentOf, format, isObject, members, nameOf, syntaxTree, valueOf, type Json } from './value.ts'

/** A member or an item, with the space and comments before it, and those on the rest of its line. */
interface Part {
  before: string
  body: string
  after: string
}

const TRIVIA = /\/\/[^\r\n]*|\/\*[^]*?\*\/|\r?\n|[^]/g

export function rewrite(text: string, value: Json): string {
  const tree = syntaxTree(text)
  if (!tree) throw new Error('Only JSON can be rewritten')
  const unit = /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  '
  const newline = text.includes('\r\n') ? '\r\n' : '\n'
  const end = (node: Node): number => node.offset + node.length
  const source = (node: Node): string => text.slice(node.offset, end(node))
  const marginAt = (node: Node): string =>
    /^[ \t]*/.exec(text.slice(text.lastIndexOf('\n', node.offset) + 1, node.offset))?.[0] ?? ''

  function write(node: Node, wanted: Json): string {
    if (node.type === 'object' && isObject(wanted)) return container(node, members(wanted))
    if (node.type === 'array' && Array.isArray(wanted))
      return container(
        node,
        wanted.map((it) => [undefined, it]),
      )
    return format(valueOf(node, text)) === format(wanted) ? source(node) : format(wanted)
  }

  /** For each entry, the position of the child that it was. */
  function origins(node: Node, entries: [string | undefined, Json][]): (number | undefined)[] {
    const children = node.children ?? []
    const keyOf = (item: Json): string => format(isObject(item) && item.id !== undefined ? { id: item.id } : item)
    const places = Map.groupBy(children.entries(), ([, child]) =>
      node.type === 'object' ? nameOf(child) : keyOf(valueOf(child, text)),
    )
    const found = entries.map(([name, item]) => places.get(name ?? keyOf(item))?.shift()?.[0])
    // An item that was edited in place has no equal.
    const taken = new Set(found)
    const isInPlace = node.type === 'array' && entries.length === children.length
    return found.map((origin, at) => origin ?? (isInPlace && !taken.has(at) ? at : undefined))
  }

  function container(node: Node, entries: [string | undefined, Json][]): string {
    const children = node.children ?? []
    const from = origins(node, entries)
    const starts = [node.offset + 1, ...children.map(end)]
    const gaps = starts.map((start, at) => gap(text.slice(start, children[at]?.offset ?? end(node) - 1)))
    const [first, last] = [gaps[0] ?? gap(''), gaps.at(-1) ?? gap('')]
    const model = children.at(-1)
    const isTall = model ? gaps.at(-2)?.rest.includes('\n') : node.parent?.parent === tree && isObject(entries[0]?.[1])
    const margin = model ? marginAt(model) : marginAt(node) + unit
    const isSpread = isTall && children.some((child) => /^[[{]\r?\n/.test(source(contentOf(child))))

    const parts = entries.map(([name, wanted], at): Part => {
      const origin = from[at] ?? -1
      const child = children[origin]
      const usual = isTall ? newline + margin : ' '
      if (!child) {
        const body = format(wanted, isSpread ? unit : '', margin).replaceAll('\n', newline)
        const before = at > 0 || isTall ? usual : (/^ */.exec(first.rest)?.[0] ?? '')
        return { before, body: name === undefined ? body : `${JSON.stringify(name)}: ${body}`, after: '' }
      }
      const content = contentOf(child)
      const own = gaps[origin]?.rest ?? ''
      const opensLine = at === 0 && own === ' ' && !first.rest.trim()
      const before = opensLine ? first.rest : at > 0 && origin === 0 && !own ? ' ' : own
      const body = text.slice(child.offset, content.offset) + write(content, wanted)
      return { before, body, after: gaps[origin + 1]?.sameLine ?? '' }
    })
    const isSame = (part: Part, at: number): boolean => from[at] === at && part.body === source(children[at] ?? node)
    if (parts.length === children.length && parts.every(isSame)) return source(node)

    let written = source(node).charAt(0) + first.sameLine
    let previous = first.sameLine
    const append = (space: string, rest: string): void => {
      // What follows a line comment on its line would become part of it.
      written += (previous.includes('//') && !/^\r?\n/.test(space) ? newline + margin : '') + space + rest
    }
    parts.forEach(({ before, body, after }, at) => {
      append(before, body + (at < parts.length - 1 || last.hasComma ? ',' : '') + after)
      previous = after
    })
    const closing = !model && isTall && !last.rest ? newline + marginAt(node) : last.rest
    append(parts.length === 0 && !closing.trim() ? '' : closing, source(node).slice(-1))
    return written
  }

  return text.slice(0, tree.offset) + write(tree, value) + text.slice(end(tree))
}

/** What stands between two children, without its comma, split at the first line break. */
function gap(text: string): { sameLine: string; rest: string; hasComma: boolean } {
  const all = text.match(TRIVIA) ?? []
  const pieces = all.filter((piece) => piece !== ',')
  const cut = Math.max(
    0,
    pieces.findIndex((piece) => piece.endsWith('\n')),
  )
  const [sameLine, rest] = [pieces.slice(0, cut).join(''), pieces.slice(cut).join('')]
  return { sameLine, rest, hasComma: pieces.length < all.length }
}

export function lostComments(before: string, after: string): string[] {
  const had = comments(before)
  const kept = Map.groupBy(had.length > 0 ? comments(after) : [], (comment) => comment)
  return had.filter((comment) => kept.get(comment)?.pop() === undefined)
}

function comments(text: string): string[] {
  const found: string[] = []
  visit(text, { onComment: (offset, length) => void found.push(text.slice(offset, offset + length)) })
  return found
}

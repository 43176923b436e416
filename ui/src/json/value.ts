// JSON values that survive an edit: no number changes its digits.

import { parseTree, type Node, type ParseError } from 'jsonc-parser'

/** A number that JavaScript would write differently, such as a 64-bit Int or the Double 1.0. */
export class Digits {
  readonly text: string

  constructor(text: string) {
    this.text = text
  }

  valueOf(): number {
    return Number(this.text)
  }
}

export type Json = null | boolean | number | string | Digits | Json[] | JsonObject
export interface JsonObject {
  [name: string]: Json | undefined
}

export function isObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value) && !(value instanceof Digits)
}

export const asObject = (value: unknown): JsonObject => (isObject(value) ? value : {})
export const asList = (value: Json | undefined): Json[] => (Array.isArray(value) ? value : [])
export const asText = (value: Json | undefined): string =>
  typeof value === 'string' ? value : value === undefined ? '' : format(value)

export function members(object: JsonObject): [string, Json][] {
  return Object.entries(object).filter((member): member is [string, Json] => member[1] !== undefined)
}

/** Comments and trailing commas are allowed. */
export function syntaxTree(text: string): Node | undefined {
  const errors: ParseError[] = []
  const tree = parseTree(text, errors, { allowTrailingComma: true })
  return errors.length === 0 ? tree : undefined
}

/** Undefined if the text is not JSON. */
export function parse(text: string): Json | undefined {
  const tree = syntaxTree(text)
  return tree && valueOf(tree, text)
}

export function valueOf(node: Node, text: string): Json {
  const children = node.children ?? []
  if (node.type === 'array') return children.map((item) => valueOf(item, text))
  if (node.type === 'object') {
    return Object.fromEntries(children.map((member) => [nameOf(member), valueOf(contentOf(member), text)]))
  }
  if (node.type !== 'number') return node.value as Json
  const written = text.slice(node.offset, node.offset + node.length)
  return String(node.value) === written ? (node.value as number) : new Digits(written)
}

export const nameOf = (member: Node): string => member.children?.[0]?.value as string
export const contentOf = (node: Node): Node => (node.type === 'property' && node.children?.[1]) || node

/** On one line, unless `indent` is given. */
export function format(value: unknown, indent = '', margin = ''): string {
  if (value instanceof Digits) return value.text
  const inner = margin + indent
  const wrap = (open: string, parts: string[], close: string): string =>
    indent && parts.length > 0
      ? `${open}\n${inner}${parts.join(`,\n${inner}`)}\n${margin}${close}`
      : open + parts.join(', ') + close
  if (Array.isArray(value))
    return wrap(
      '[',
      value.map((item) => format(item, indent, inner)),
      ']',
    )
  if (!isObject(value)) return JSON.stringify(value ?? null)
  return wrap(
    '{',
    members(value).map(([name, it]) => `${JSON.stringify(name)}: ${format(it, indent, inner)}`),
    '}',
  )
}

import useSWR, { type SWRConfiguration, type SWRResponse } from 'swr'
import { create } from 'zustand'
import { format, parse } from '../json/value.ts'
import type { Answers, Failure } from './types.ts'

/** A number this long may lose digits in JSON.parse. */
const LONG_NUMBER = /[:,[]-?\d{16}/

export const useAccess = create(() => ({ isRefused: false }))

export class Refusal extends Error {
  constructor(readonly failure: Failure) {
    super(failure.error)
  }
}

export const failureOf = (cause: unknown): Failure =>
  cause instanceof Refusal ? cause.failure : { error: String(cause) }

/** A link's token ends with the server, so other tabs may share it. One that was typed in may be the lasting one. */
export function keepToken(token: string, origin: 'link' | 'typed'): void {
  sessionStorage.removeItem('token')
  ;(origin === 'link' ? localStorage : sessionStorage).setItem('token', token)
  useAccess.setState({ isRefused: false })
}

async function post(name: keyof Answers, fields: object): Promise<string> {
  const token = sessionStorage.getItem('token') ?? localStorage.getItem('token') ?? ''
  const headers = { authorization: `Bearer ${token}`, 'content-type': 'application/json' }
  const response = await fetch(`/api/${name}`, { method: 'POST', headers, body: format(fields) }).catch(() => {
    throw new Refusal({ error: 'flowmcp does not answer', fix: 'Start it again with: flowmcp ui' })
  })
  useAccess.setState({ isRefused: response.status === 401 })
  const text = await response.text()
  if (response.headers.get('content-type') !== 'application/json') {
    throw new Refusal({ error: text || `The request failed with status ${response.status}` })
  }
  if (!response.ok) throw new Refusal(JSON.parse(text) as Failure)
  return text
}

export async function ask<Name extends keyof Answers>(name: Name, fields: object = {}): Promise<Answers[Name]> {
  const text = await post(name, fields)
  return (LONG_NUMBER.test(text) ? parse(text) : JSON.parse(text)) as Answers[Name]
}

/** Saves an answer byte for byte, as an export's hashes need. */
export async function download(name: keyof Answers, fields: object, file: string): Promise<void> {
  const href = URL.createObjectURL(new Blob([await post(name, fields)], { type: 'application/json' }))
  Object.assign(document.createElement('a'), { href, download: file }).click()
  URL.revokeObjectURL(href)
}

/** Asks again when the window gains focus. Null fields ask nothing. */
export function useAnswer<Name extends keyof Answers>(
  name: Name,
  fields: object | null = {},
  options: SWRConfiguration<Answers[Name]> = {},
): SWRResponse<Answers[Name], unknown> {
  const settings = { shouldRetryOnError: false, dedupingInterval: 0, ...options }
  return useSWR(fields && [name, fields], () => ask(name, fields ?? {}), settings)
}

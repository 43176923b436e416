import type { Answers } from '../api/types.ts'
import { useAnswer } from '../api/client.ts'

interface Tools {
  data?: { tools: Answers['list']['tools']; total: number; problems: Answers['list']['problems'] }
  error?: unknown
  mutate: () => unknown
}

/** The best matches, or without words the start of the catalog. An undefined query asks nothing. */
export function useTools(query: string | undefined, limit: number, namespace?: string): Tools {
  const words = query?.trim()
  const fields = words ? { query: words, limit } : { namespace, limit }
  const { data, error, mutate } = useAnswer(words ? 'search' : 'list', words === undefined ? null : fields, {
    keepPreviousData: true,
  })
  const found =
    data &&
    ('toolCount' in data ? { ...data, total: data.toolCount } : { ...data, total: data.matchCount, problems: [] })
  return { data: found, error, mutate }
}

// Paths are relative to the editor's folder, with forward slashes.

export const AGENTS = 'prompts/agents/'
export const GRAPH_ENDING = '.rocketflow'

/** Ends in a slash, unless it is empty. */
export const folderOf = (path: string): string => path.slice(0, path.lastIndexOf('/') + 1)
export const nameOf = (path: string): string => path.slice(folderOf(path).length)
export const stemOf = (path: string): string => nameOf(path).replace(/\.\w+$/, '')
export const withEnding = (name: string, ending: string): string =>
  name.toLowerCase().endsWith(ending) ? name : name + ending

export function beside(path: string, relative: string): string {
  const parts: string[] = []
  for (const part of (folderOf(path) + relative).split('/')) {
    if (part === '..' && parts.length > 0) parts.pop()
    else if (part !== '.') parts.push(part)
  }
  return parts.join('/')
}

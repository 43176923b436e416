import { Bot, FileCode, Globe, Workflow, Wrench, type LucideIcon } from 'lucide-react'
import type { FileKind } from '../api/types.ts'

export const KINDS: Record<FileKind, { title: string; Icon: LucideIcon }> = {
  graph: { title: 'Flow', Icon: Workflow },
  fml: { title: 'FML script', Icon: FileCode },
  agent: { title: 'Agent', Icon: Bot },
  tool: { title: 'Agent tool', Icon: Wrench },
  globals: { title: 'Globals', Icon: Globe },
}

/** The text of each sort of new file. */
export const BLANKS = {
  Flow: '{\n  "type": "main",\n  "nodes": [],\n  "edges": []\n}\n',
  'Sub-flow': '{\n  "type": "sub",\n  "nodes": [],\n  "edges": []\n}\n',
  Agent: '{\n  "type": "agent"\n}\n',
  Globals: '{}\n',
}

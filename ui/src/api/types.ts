// What the requests in crates/app/src/commands/ui/api.rs answer with.

import type { Json, JsonObject } from '../json/value.ts'

export interface Failure {
  error: string
  code?: string
  fix?: string
  messages?: string[]
}

export interface Schema {
  type?: string | string[]
  title?: string
  description?: string
  format?: string
  default?: Json
  enum?: Json[]
  items?: Schema
  required?: string[]
  properties?: Record<string, Schema>
}

export interface When {
  field: string
  is: string[]
}

export type Field = { name: string; required: boolean; when?: When; doc: string } & (
  | { shape: 'text' | 'prose' | 'javaScript' | 'type' | 'returnType' | 'ports' | 'list' | 'object' | 'any' }
  | { shape: 'name'; of: 'tool' | 'subflow' | 'agent' | 'global' | 'variable' | 'category' | 'operator' }
  | { shape: 'choice'; values: string[] }
  | { shape: 'whole'; min: number; max: number }
)

export interface NodeType {
  name: string
  title: string
  group: string
  doc: string
  fields: Field[]
  handles: { id: string; each?: unknown; when?: When }[]
}

export interface Language {
  nodeTypes: NodeType[]
  operators: { category: string; name: string; doc: string }[]
  agentSchema: Schema
}

export type FileKind = 'graph' | 'fml' | 'agent' | 'tool' | 'globals'

export interface Diagnostic {
  rule: string
  severity: 'error' | 'warning'
  message: string
  fix: string
  file: string
  line: number
  node?: string
}

export interface HandleInfo {
  /** Absent from an exec handle. */
  type?: string
  required: boolean
  accepts?: string[]
}

export interface Checked {
  diagnostics: Diagnostic[]
  handles: Record<string, Record<string, HandleInfo>>
  inputSchema: Schema | null
  globals: string[]
  /** What an FML file can run. */
  actions: string[]
}

export type RunState = 'running' | 'waiting' | 'interrupted' | 'in-doubt' | 'completed' | 'failed' | 'cancelled'

export interface RunSummary {
  runId: string
  flow: string
  file: string
  state: RunState
  startedAt: string
  updatedAt: string
  labels?: { trigger?: string }
}

export interface Opening {
  runId: string
  flow: string
  file: string
  path: string | null
  language: 'graph' | 'fml' | 'stages'
  startedAt: string
  input: JsonObject
}

export interface Step {
  step: string
  kind: string
  name?: string
  node: string
  state: 'open' | 'finished' | 'failed' | 'skipped'
  startedAt: string
  durationMs?: number
  input: Json
  output?: Json
  error?: Failure
}

export interface StepRow extends Step {
  seq: number
  outerNode: string
}

export interface Progress {
  state: RunState
  head?: string
  content: Json
  fault?: { node: string }
  waiting?: Step[]
  updatedAt: string
  problem: Failure | null
}

export interface ToolSummary {
  name: string
  description: string
  disabledReason?: string
}

export interface ToolDescription extends ToolSummary {
  namespace: string
  inputSchema: Schema
  annotations: { readOnlyHint?: boolean }
  keys: { name: string; set: boolean }[]
  fix?: string
  example: string
}

export interface Server {
  name: string
  transport: string | null
  target: string | null
  revision: string | null
  toolCount: number | null
  keys: string[]
  problem?: Failure
}

export interface TextFile {
  path: string
  text: string
}

export interface Answers {
  language: Language
  files: { folder: string; truncated: boolean; files: { path: string; kind: FileKind; modified: string | null }[] }
  read: { kind: FileKind; text: string; version: string }
  save: { version: string }
  check: Checked
  java: { files: TextFile[] }
  'write-java': { folder: string }
  start: { runId: string }
  runs: { runs: RunSummary[] }
  run: Opening
  progress: Progress
  steps: { steps: StepRow[]; after: number; more: boolean }
  step: { step: Step; notes: { seq: number; type: string; data: Json }[] }
  evidence: { files: TextFile[] }
  export: JsonObject
  cancel: unknown
  decide: unknown
  resume: unknown
  search: { tools: ToolSummary[]; matchCount: number }
  list: { tools: ToolSummary[]; toolCount: number; problems: JsonObject[] }
  describe: ToolDescription
  call: { content?: Json; request?: Json; dryRun?: boolean; hint?: string }
  servers: { servers: Server[] }
  'add-server': Server
  'test-server': { servers: Server[] }
  'remove-server': unknown
}

import * as icons from 'lucide-react'
import type { ReactNode } from 'react'

const ICONS: Record<string, icons.LucideIcon> = {
  startNode: icons.Play,
  endNode: icons.Flag,
  inputNode: icons.LogIn,
  outputNode: icons.LogOut,
  valueNode: icons.Hash,
  globalVariableNode: icons.Globe,
  operatorNode: icons.Sigma,
  variableNode: icons.Variable,
  ifElseNode: icons.Split,
  switchNode: icons.Signpost,
  forEachNode: icons.Repeat,
  whileNode: icons.RefreshCw,
  tryCatchNode: icons.ShieldAlert,
  allOfNode: icons.Merge,
  forEachCompletableNode: icons.Layers,
  listCompletableNode: icons.ListChecks,
  subflowNode: icons.Workflow,
  agentNode: icons.Bot,
  eventEmitterNode: icons.Radio,
  toolNode: icons.Wrench,
  scriptNode: icons.Code,
  approvalNode: icons.UserCheck,
}

export function NodeIcon({ type, group }: { type: string; group?: string }): ReactNode {
  const Icon = ICONS[type] ?? icons.Box
  return (
    <span className="node-icon" data-group={group}>
      <Icon size={15} />
    </span>
  )
}

import { LoaderCircle, type LucideIcon } from 'lucide-react'
import type { ComponentProps, ReactNode } from 'react'

interface Props extends ComponentProps<'button'> {
  icon?: LucideIcon
  tone?: 'primary' | 'danger' | 'quiet'
  isBusy?: boolean
}

export function Button({ icon: Icon, tone, isBusy, children, ...rest }: Props): ReactNode {
  return (
    <button type="button" className={`button ${tone ?? ''}`} aria-busy={isBusy} {...rest}>
      {isBusy ? <LoaderCircle size={15} className="spin" /> : Icon && <Icon size={15} />}
      {children}
    </button>
  )
}

export function IconButton({ label, ...rest }: Props & { label: string }): ReactNode {
  return <Button className="button quiet square" aria-label={label} title={label} {...rest} />
}

interface TabsProps<Name> {
  names: readonly Name[]
  chosen: Name
  onChoose: (name: Name) => void
}

export function Tabs<Name extends string>({ names, chosen, onChoose }: TabsProps<Name>): ReactNode {
  return (
    <div className="tabs" role="group">
      {names.map((name) => (
        <button key={name} type="button" aria-pressed={name === chosen} onClick={() => onChoose(name)}>
          {name}
        </button>
      ))}
    </div>
  )
}

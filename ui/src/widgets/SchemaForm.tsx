import type { ReactNode } from 'react'
import type { Schema } from '../api/types.ts'
import { asObject, asText, members, type JsonObject } from '../json/value.ts'
import { Choice, Labelled, ParsedInput, TextInput, type Binding } from './inputs.tsx'

interface Props {
  schema: Schema
  value: JsonObject
  onChange: (value: JsonObject, field: string) => void
  /** The fields that get their value elsewhere, and from where. */
  supplied?: Record<string, string>
  /** Whether to show values that the schema does not know, so that they can be removed. */
  showsOthers?: boolean
}

/** A form for an object's JSON Schema. The server checks the values. */
export function SchemaForm({ schema, value, onChange, supplied, showsOthers }: Props): ReactNode {
  if (!schema.properties) {
    return (
      <Labelled label="Arguments" hint="A JSON object.">
        <ParsedInput notation="json" value={value} onChange={(next) => onChange(asObject(next), '')} />
      </Labelled>
    )
  }
  const others = showsOthers ? members(value).map(([name]): [string, Schema] => [name, {}]) : []
  const fields = new Map([
    ...Object.entries(schema.properties),
    ...others.filter(([name]) => !schema.properties?.[name]),
  ])
  return [...fields].map(([name, field]) => (
    <Labelled
      key={name}
      label={field.title ?? name}
      hint={field.description}
      note={schema.required?.includes(name) ? 'required' : undefined}
    >
      {supplied?.[name] ? (
        <input disabled value={`Wired from ${supplied[name]}`} />
      ) : (
        <Control
          schema={field}
          value={value[name]}
          placeholder={field.default === undefined ? undefined : `Default: ${asText(field.default)}`}
          onChange={(next) => onChange({ ...value, [name]: next }, name)}
        />
      )}
    </Labelled>
  ))
}

function Control({ schema, ...binding }: Binding & { schema: Schema }): ReactNode {
  const type = [schema.type].flat().find((name) => name !== 'null')
  if (schema.enum) return <Choice options={schema.enum} {...binding} />
  if (type === 'boolean') return <Choice options={[true, false]} {...binding} />
  if (type === 'number' || type === 'integer') return <ParsedInput notation="number" {...binding} />
  if (type === 'string') return <TextInput rows={schema.format === 'textarea' ? 4 : undefined} {...binding} />
  if (type === 'array' && schema.items?.type === 'string') {
    return <ParsedInput notation="lines" {...binding} placeholder={binding.placeholder ?? 'One on each line'} />
  }
  return <ParsedInput notation="json" {...binding} placeholder={binding.placeholder ?? 'JSON'} />
}

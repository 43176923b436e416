// Runs the function bodies of one flow run.

/** @typedef {(...values: unknown[]) => Promise<unknown>} Body */

const AsyncFunction = /** @type {new (...parts: string[]) => Body} */ (
    (async () => undefined).constructor
)

export default () => {
    /** @type {Map<string, Body>} */
    const bodies = new Map()
    const globals = new Set(Object.keys(globalThis))
    return {
        /** @param {{ code: string, input: Record<string, unknown> }} script */
        async run({ code, input }) {
            const names = Object.keys(input)
            const key = `${names.join()};${code}`
            const body = bodies.get(key) ?? new AsyncFunction(...names, `"use strict";${code}`)
            bodies.set(key, body)
            try {
                return await body(...Object.values(input))
            } finally {
                // What a script leaves behind would be gone after a resume, so no later one may see it.
                for (const name of Object.keys(globalThis)) {
                    if (!globals.has(name)) Reflect.deleteProperty(globalThis, name)
                }
            }
        },
    }
}

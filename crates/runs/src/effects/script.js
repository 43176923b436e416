// Runs the function bodies of one flow run.

/** @typedef {(...values: unknown[]) => Promise<unknown>} Body */

const AsyncFunction = /** @type {new (...parts: string[]) => Body} */ (
    (async () => undefined).constructor
)

// What the engine writes above a body.
const HEAD_LINES = 2

export default () => {
    /** @type {Map<string, Body>} */
    const bodies = new Map()
    const globals = new Set(Object.keys(globalThis))
    /** @type {(names: string[], code: string) => Body} */
    const compile = (names, code) => {
        const key = `${names.join()};${code}`
        const body = bodies.get(key) ?? new AsyncFunction(...names, `"use strict";${code}`)
        bodies.set(key, body)
        return body
    }
    return {
        /** @param {{ names: string[], code: string }[]} scripts */
        faults: (scripts) =>
            scripts.flatMap(({ names, code }, at) => {
                try {
                    compile(names, code)
                    return []
                } catch (error) {
                    const { message, stack = '' } = /** @type {Error} */ (error)
                    const place = Number(/<input>:(\d+)/.exec(stack)?.[1] ?? 0) - HEAD_LINES
                    const line = Math.min(Math.max(place, 1), code.split('\n').length)
                    return [[at, `line ${line} of the code is not valid JavaScript: ${message}`]]
                }
            }),

        /** @param {{ code: string, input: Record<string, unknown> }} script */
        async run({ code, input }) {
            const body = compile(Object.keys(input), code)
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

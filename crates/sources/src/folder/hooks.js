// Calls one tool's hooks with the shapes that schemas expect. Each method answers
// `{ value }`, or `{ failure }` with the messages of a hook that set `struct.status` to false.

/**
 * @typedef {Record<string, any>} Fields
 * @typedef {(input: Fields) => Promise<Fields | undefined>} Hook
 * @typedef {{ route: string, sharedLists: Fields, request: Fields, args: Fields,
 *     aliases: Record<string, string>, serverParams: Fields }} Call
 * @typedef {{ value?: unknown, failure?: string[] }} Answer
 */

/**
 * @template T
 * @param {T} value
 * @returns {T}
 */
function freeze(value) {
    if (typeof value === 'object' && value !== null) Object.values(Object.freeze(value)).forEach(freeze)
    return value
}

/**
 * Adds fields that a hook finds when it asks, but does not send on by spreading the object.
 * @param {Fields} target
 * @param {Fields} extras
 */
function withHidden(target, extras) {
    for (const [name, value] of Object.entries(extras)) {
        if (!Object.hasOwn(target, name)) Object.defineProperty(target, name, { value, writable: true, configurable: true })
    }
    return target
}

/**
 * Swaps the default JSON media type for that of a form.
 * @param {Fields} headers
 */
function forForm(headers) {
    const kept = Object.entries(headers).filter(([name, value]) => !/^content-type$/i.test(name) || value !== 'application/json')
    return { 'Content-Type': 'application/x-www-form-urlencoded', ...Object.fromEntries(kept) }
}

/**
 * @param {Fields} struct
 * @param {() => unknown} value
 * @returns {Answer}
 */
function answer(struct, value) {
    if (struct.status !== false) return { value: value() }
    const messages = [struct.messages ?? []]
        .flat()
        .map((item) => (typeof item === 'string' ? item : String(item?.message ?? JSON.stringify(item))))
    return { failure: messages.length > 0 ? messages : ['The handler reported a failure without a message'] }
}

/**
 * @param {Fields} exports
 * @param {Fields} libraries
 * @returns {Record<string, (input: any) => Promise<Answer>>}
 */
export default (exports, libraries) => {
    /** @type {Call} */
    let call
    /** @type {Record<string, Hook>} */
    let hooks
    /** What executeRequest gave. It stays here when postRequest follows. @type {Fields | undefined} */
    let executed

    const aliased = () => Object.fromEntries(Object.entries(call.aliases).map(([alias, name]) => [alias, call.args[name]]))
    // Schemas that were migrated from version 1 still look for `_allParams`.
    const userParams = () => withHidden({ ...call.args }, { ...aliased(), _allParams: { ...call.args } })
    const payload = () => withHidden(userParams(), { userParams: userParams() })

    /**
     * @param {string} name
     * @param {Fields} input
     */
    async function runHook(name, input) {
        const result = await hooks[name](input)
        if (typeof result !== 'object' || result === null) throw new Error('it must return { struct } or { response }')
        return result
    }

    return {
        /** @param {Call} input */
        async handlers(input) {
            call = input
            const tools = await exports.handlers({ sharedLists: freeze(call.sharedLists), libraries })
            hooks = (Object.hasOwn(tools, call.route) && tools[call.route]) || {}
            const { preRequest, executeRequest, postRequest } = hooks
            return { value: { preRequest: !!preRequest, executeRequest: !!executeRequest, postRequest: !!postRequest } }
        },

        async preRequest() {
            const given = withHidden({ ...call.request }, { status: true, messages: [] })
            const struct = (await runHook('preRequest', { struct: given, payload: payload() })).struct ?? given
            return answer(struct, () => {
                const url = String(struct.url || given.url)
                let [headers, body] = [struct.headers || given.headers, struct.body || given.body]
                if (typeof headers.entries === 'function') headers = Object.fromEntries(headers.entries())
                if (typeof body?.getAll === 'function') {
                    headers = forForm(headers)
                    body = String(body)
                }
                call.request = { method: call.request.method, url, headers, body: body ?? {} }
                return { ...call.request, queryParams: struct.queryParams }
            })
        },

        /** @param {Fields} request */
        async executeRequest(request) {
            const given = withHidden({ status: true, messages: [], data: null, dataAsString: null }, request)
            // `url`, `method`, `headers` and `body` mean the request, even where an argument has the same name.
            const payload = { ...call.args, ...request, userParams: userParams(), serverParams: call.serverParams }
            const result = await runHook('executeRequest', { struct: given, payload: withHidden(payload, aliased()) })
            const struct = result.struct ?? given
            executed = { data: result.response === undefined ? struct.data : result.response }
            return answer(struct, () => (hooks.postRequest ? null : executed?.data))
        },

        /** @param {unknown} received */
        async postRequest(received) {
            const data = executed ? executed.data : received
            const given = { ...call.request, status: true, messages: [], data }
            const result = await runHook('postRequest', { response: data, struct: given, payload: payload() })
            const struct = result.struct ?? given
            const isReplaced = result.response !== undefined && result.response !== data
            return answer(struct, () => (isReplaced ? result.response : 'data' in struct ? struct.data : data))
        },

        /**
         * The postRequest of a resource's query, if it has one.
         * @param {{ resource: string, sharedLists: Fields, struct: Fields, payload: Fields, response: unknown }} input
         */
        async postQuery({ resource, sharedLists, struct, payload, response }) {
            const all = await exports.handlers({ sharedLists: freeze(sharedLists), libraries })
            hooks = all[resource]?.[struct.queryName] ?? {}
            if (!hooks.postRequest) return { value: response }
            const result = await runHook('postRequest', { response, struct, payload })
            return answer(result.struct ?? struct, () => (result.response === undefined ? response : result.response))
        },
    }
}

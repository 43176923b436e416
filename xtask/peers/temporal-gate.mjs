// A gRPC proxy that wants TLS, a client certificate and an API key, as a hosted Temporal does.
// Arguments: its port, Temporal's address and the key. The certificates are in the current folder.

import { readFileSync } from 'node:fs'
import { connect, createSecureServer } from 'node:http2'

const UNAUTHENTICATED = '16'

const [port, address, apiKey] = process.argv.slice(2)
const temporal = connect(`http://${address}`)
const [ca, cert, key] = ['ca.pem', 'server.pem', 'server.key'].map((file) => readFileSync(file))

/**
 * @param {import('node:http2').ServerHttp2Stream} client
 * @param {import('node:http2').IncomingHttpHeaders} headers
 */
function relay(client, headers) {
    client.on('error', () => {})
    if (headers.authorization !== `Bearer ${apiKey}`) {
        const refusal = { 'grpc-status': UNAUTHENTICATED, 'grpc-message': 'Request unauthorized.' }
        client.respond({ 'content-type': 'application/grpc', ...refusal }, { endStream: true })
        return
    }
    const upstream = temporal.request({ ...headers, ':scheme': 'http' })
    let trailers = {}
    upstream.on('error', () => client.close())
    upstream.on('trailers', (received) => (trailers = received))
    upstream.on('response', (answer) => {
        if (client.destroyed) return
        const isWhole = 'grpc-status' in answer
        client.respond(answer, { endStream: isWhole, waitForTrailers: !isWhole })
        if (!isWhole) upstream.pipe(client)
    })
    client.on('wantTrailers', () => client.sendTrailers(trailers))
    client.on('close', () => upstream.close())
    client.pipe(upstream)
}

createSecureServer({ ca, cert, key, requestCert: true }).on('stream', relay).listen(Number(port), '127.0.0.1')

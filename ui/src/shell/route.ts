// The address's fragment says what is shown, as in #file=orders.rocketflow.

import { mutate } from 'swr'
import { create } from 'zustand'
import { keepToken } from '../api/client.ts'

export type Route = Partial<Record<'view' | 'file' | 'run' | 'tool' | 'server', string>>

export function href(route: Route): string {
  return `#${new URLSearchParams(Object.entries(route).filter(([, value]) => value)).toString()}`
}

export function go(route: Route): void {
  location.hash = href(route)
}

function read(): Route {
  const { token, ...route } = Object.fromEntries(new URLSearchParams(location.hash.slice(1)))
  if (token) {
    keepToken(token, 'link')
    history.replaceState(null, '', href(route))
    void mutate(() => true)
  }
  return route
}

export const useRoute = create(read)
addEventListener('hashchange', () => useRoute.setState(read(), true))

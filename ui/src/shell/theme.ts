import { create } from 'zustand'

const stored = localStorage.getItem('theme')
const system = matchMedia('(prefers-color-scheme: dark)')

export const useTheme = create(() => ({ isDark: stored ? stored === 'dark' : system.matches }))

export function toggleTheme(): void {
  const isDark = !useTheme.getState().isDark
  if (isDark === system.matches) localStorage.removeItem('theme')
  else localStorage.setItem('theme', isDark ? 'dark' : 'light')
  useTheme.setState({ isDark })
}

function apply({ isDark }: { isDark: boolean }): void {
  document.documentElement.dataset.theme = isDark ? 'dark' : 'light'
}

apply(useTheme.getState())
useTheme.subscribe(apply)
system.addEventListener('change', () => localStorage.getItem('theme') ?? useTheme.setState({ isDark: system.matches }))

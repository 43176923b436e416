import '@xyflow/react/dist/style.css'
import './styles/base.css'
import './styles/controls.css'
import './styles/messages.css'
import './styles/pages.css'
import './styles/graph.css'
import './styles/runs.css'

import { StrictMode } from 'react'
import { createRoot } from 'react-dom/client'
import { App } from './shell/App.tsx'

const root = document.getElementById('root')
if (root) {
  createRoot(root).render(
    <StrictMode>
      <App />
    </StrictMode>,
  )
}

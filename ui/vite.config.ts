import { defineConfig } from 'vite'

export default defineConfig({
  build: {
    // crates/editor embeds the files by these names.
    rolldownOptions: {
      output: { entryFileNames: 'editor.js', assetFileNames: 'editor[extname]' },
      checks: { moduleLevelDirective: false },
    },
    license: { fileName: 'licenses.md' },
    chunkSizeWarningLimit: 1000,
  },
  server: { proxy: { '/api/': 'http://127.0.0.1:8809' } },
})

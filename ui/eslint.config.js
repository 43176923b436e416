import js from '@eslint/js'
import hooks from 'eslint-plugin-react-hooks'
import { defineConfig } from 'eslint/config'
import typescript from 'typescript-eslint'

export default defineConfig({ ignores: ['dist'] }, js.configs.recommended, typescript.configs.strict, {
  plugins: { 'react-hooks': hooks },
  rules: {
    // The type checker knows the globals.
    'no-undef': 'off',
    eqeqeq: ['error', 'smart'],
    'react-hooks/rules-of-hooks': 'error',
    'react-hooks/exhaustive-deps': 'error',
    'no-restricted-syntax': [
      'error',
      { selector: 'JSXAttribute[name.name="dangerouslySetInnerHTML"]', message: 'Show output as text.' },
    ],
  },
})

import { Fragment, useState, type ReactNode } from 'react'
import type { TextFile } from '../api/types.ts'
import { folderOf, nameOf } from '../files/paths.ts'
import { Output } from './Output.tsx'

/** Read-only files, one at a time. */
export function FileBrowser({ files, first }: { files: TextFile[]; first?: TextFile }): ReactNode {
  const [path, setPath] = useState<string>()
  const chosen = files.find((file) => file.path === path) ?? first ?? files[0]
  return (
    <div className="file-browser">
      <nav aria-label="Files">
        {[...Map.groupBy(files, (file) => folderOf(file.path))].map(([folder, inside]) => (
          <Fragment key={folder}>
            {folder && <h4 title={folder}>{folder.split('/').slice(-3).join('/')}</h4>}
            {inside.map((file) => (
              <button
                key={file.path}
                type="button"
                className="item"
                aria-current={file === chosen}
                onClick={() => setPath(file.path)}
              >
                {nameOf(file.path)}
              </button>
            ))}
          </Fragment>
        ))}
      </nav>
      {chosen && <Output key={chosen.path} title={chosen.path} value={chosen.text} />}
    </div>
  )
}

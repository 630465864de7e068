import { Emitter } from '../../src/base/emitter.ts';
import { kindOf } from '../../src/features/code/discovery/fileKinds.ts';
import { languageOf, sourceGlob } from '../../src/features/code/usages/usage.ts';
import { ConfigFiles } from '../../src/features/code/discovery/configFiles.ts';
import { SourceFiles } from '../../src/features/code/usages/sourceFiles.ts';
import { UsageFinder } from '../../src/features/code/usages/usageFinder.ts';

/** A workspace at /w that holds `files`, by their relative paths. `write(path)` with no content deletes one. */
export function memoryFiles(files) {
  const contents = new Map(Object.entries(files).map(([path, content]) => [`/w/${path}`, content]));
  const changed = new Emitter();
  const logged = [];
  const log = { info: (line) => logged.push(line), warn: (line) => logged.push(line) };
  const workspace = {
    find: async (glob, most) => {
      const all = [...contents.keys()].filter(glob === sourceGlob ? languageOf : kindOf);
      return { files: all.slice(0, most), complete: all.length <= most };
    },
    read: async (file) => Buffer.from(contents.get(file)),
    label: (file) => file.slice('/w/'.length),
    onDidChange: changed.event,
  };
  const configs = new ConfigFiles(workspace, log);
  const sources = new SourceFiles(workspace);
  const write = (path, content) => {
    const file = `/w/${path}`;
    const listed = content === undefined || !contents.has(file);
    if (content === undefined) contents.delete(file);
    else contents.set(file, content);
    changed.fire({ file, listed });
  };
  return { workspace, configs, sources, finder: new UsageFinder(sources, configs), log, logged, write };
}

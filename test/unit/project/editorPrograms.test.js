import assert from 'node:assert/strict';
import { provideChromium, provideServedEditor } from '../../support/editorPrograms.js';
import { serverBuild } from '../../support/installers.js';

describe('getting a browser and an editor', () => {
  const kinds = [
    [provideChromium, 'QUEUESCOPE_CHROMIUM', ['installedChromium', 'playwrightChromium', 'aptChromium']],
    [provideServedEditor, 'QUEUESCOPE_CODE_SERVER', ['installedCodeServer', 'vscodeServer', 'condaCodeServer']],
  ];

  /** A machine on which only the `working` ways give a program. */
  function machineWith(ways, working, variables = {}) {
    const machine = { tried: [], named: (variable) => variables[variable] };
    for (const way of ways) {
      machine[way] = async () => {
        machine.tried.push(way);
        if (working.includes(way)) return `/from/${way}`;
        if (way !== ways[0]) throw new Error(`${way} was refused`);
      };
    }
    return machine;
  }

  for (const [provide, variable, ways] of kinds) {
    it(`takes ${variable}, then what is installed, then the download, then a package, and goes no further`, async () => {
      const told = machineWith(ways, ways, { [variable]: '/mine' });
      assert.deepEqual([await provide(told), told.tried], ['/mine', []]);
      for (const [at, way] of ways.entries()) {
        const machine = machineWith(ways, ways.slice(at));
        assert.deepEqual([await provide(machine), machine.tried], [`/from/${way}`, ways.slice(0, at + 1)]);
      }
    });

    it(`names each way with its cause, and ${variable}, where all fail`, async () => {
      const lines = [
        '^Could not get an? (browser|editor)\\.',
        '  - An installed .+: none found',
        `  - .+ download: ${ways[1]} was refused`,
        `  - .*(apt-get|conda-forge).*: ${ways[2]} was refused`,
        `Install .+ ${variable}\\.$`,
      ];
      await assert.rejects(provide(machineWith(ways, [])), { message: new RegExp(lines.join('\n')) });
    });
  }

  it("asks for the machine's own build of VS Code Server", () => {
    const builds = ['linux x64', 'darwin x64', 'darwin arm64'].map((machine) => {
      const [platform, arch] = machine.split(' ');
      return serverBuild({ platform, arch });
    });
    assert.deepEqual(builds, ['server-linux-x64-web', 'server-darwin-web', 'server-darwin-arm64-web']);
  });
});

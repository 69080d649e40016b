// Preloaded into a server: kills it once a write has made its temporary file, or just before that file is renamed.
const fs = process.getBuiltinModule('fs');

const name = process.env.KILL_AT;
const owner = name === 'open' ? fs.promises : fs;
const original = owner[name];
owner[name] = (path, ...rest) => {
  // With KILL_IN, only at that file. The reaper inherits this preload, and must live.
  const spared = !String(path).includes(process.env.KILL_IN ?? '') || process.argv[1].includes('reaper');
  if (spared || !String(path).endsWith('.v.quarry-new')) return original(path, ...rest);
  if (name === 'open') fs.openSync(path, ...rest);
  return process.kill(process.pid, 'SIGKILL');
};

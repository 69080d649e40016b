// Preloaded into a server: kills it once a write has made its temporary file, or just before that file is renamed.
const fs = process.getBuiltinModule('fs');

const name = process.env.KILL_AT;
const original = fs[name];
fs[name] = (path, ...rest) => {
  if (!/\.v\.\d+$/.test(path)) return original(path, ...rest);
  if (name === 'openSync') original(path, ...rest);
  return process.kill(process.pid, 'SIGKILL');
};

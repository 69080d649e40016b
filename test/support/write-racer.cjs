// Preloaded into a server: writes RACE_TEXT to RACE_FILE in the instant before the server first replaces a source.
const fs = process.getBuiltinModule('fs');

const { renameSync } = fs;
fs.renameSync = (path, ...rest) => {
  if (String(path).endsWith('.v.quarry-new')) fs.writeFileSync(process.env.RACE_FILE, process.env.RACE_TEXT);
  return renameSync(path, ...rest);
};

// Preloaded into a server: makes it see FREE_MB of free memory.
process.getBuiltinModule('os').freemem = () => process.env.FREE_MB * 1024 * 1024;
process.getBuiltinModule('module').syncBuiltinESMExports();

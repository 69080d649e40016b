// The version is pinned, because the binary of 1.6 crashes Node 20. This one has no types of its own.

declare module 'fs-native-extensions' {
  export function tryLock(descriptor: number): boolean;
}

// A map's value for a key, made on first use.

export function remember<K, V>(
  memory: Pick<Map<K, V>, 'has' | 'get'> & { set(key: K, value: V): unknown },
  key: K,
  make: () => V,
): V {
  if (!memory.has(key)) memory.set(key, make());
  return memory.get(key) as V;
}

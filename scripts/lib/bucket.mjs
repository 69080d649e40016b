// Starts SeaweedFS as an S3 server on the loopback address. Anyone may read it, and only `credentials` may write.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { AwsClient } from 'aws4fetch';
import which from 'which';

const [accessKey, secretKey] = ['writer', 'not-a-real-secret'];

export const findSeaweed = () => which.sync('weed', { nothrow: true });

async function freePorts(count) {
  const servers = Array.from({ length: count }, () => createServer().listen(0, '127.0.0.1'));
  await Promise.all(servers.map((server) => once(server, 'listening')));
  const ports = servers.map((server) => server.address().port);
  await Promise.all(servers.map((server) => once(server.close(), 'close')));
  return ports;
}

export async function startBucket() {
  const folder = mkdtempSync(join(tmpdir(), 'quarry-bucket-'));
  const identities = [
    { name: 'anonymous', actions: ['Read'] },
    { name: 'writer', credentials: [{ accessKey, secretKey }], actions: ['Admin', 'Read', 'List', 'Write'] },
  ];
  writeFileSync(join(folder, 's3.json'), JSON.stringify({ identities }));
  const ports = await freePorts(8);
  const portFlags = ['s3', 'master', 'volume', 'filer'].flatMap((part, at) => [
    `-${part}.port=${ports[2 * at]}`,
    `-${part}.port.grpc=${ports[2 * at + 1]}`,
  ]);
  const flags = [
    '-ip=127.0.0.1',
    '-ip.bind=127.0.0.1',
    '-dir=.',
    '-s3',
    '-s3.config=s3.json',
    '-master.volumeSizeLimitMB=256',
    '-volume.max=100',
    '-master.telemetry=false',
    '-s3.port.iceberg=0',
  ];
  const server = spawn(findSeaweed(), ['server', ...flags, ...portFlags], { cwd: folder, stdio: 'ignore' });
  const exited = once(server, 'exit');
  const endpoint = `http://127.0.0.1:${ports[0]}`;
  const client = new AwsClient({
    accessKeyId: accessKey,
    secretAccessKey: secretKey,
    service: 's3',
    region: 'us-east-1',
    retries: 0,
  });
  const request = (path, init) => client.fetch(`${endpoint}/team${path}`, init);
  const isUp = async () => (
    await request('', { method: 'PUT' }),
    (await request('/up', { method: 'PUT', body: 'x'.repeat(4096) })).ok
  );
  while (!(await isUp().catch(() => false))) {
    if (server.exitCode !== null) throw new Error('SeaweedFS has exited.');
    await sleep(200);
  }
  return {
    /** The addresses of a store under that prefix. */
    s3: (prefix) => `s3://team/${prefix}?endpoint=${endpoint}`,
    http: (prefix) => `${endpoint}/team/${prefix}`,
    credentials: { AWS_ACCESS_KEY_ID: accessKey, AWS_SECRET_ACCESS_KEY: secretKey },
    request,
    async list(prefix) {
      const listing = await (await request(`?list-type=2&prefix=${prefix}/`)).text();
      return [...listing.matchAll(/<Key>(.*?)<\/Key>/g)].map(([, key]) => `/${key}`);
    },
    async stop() {
      server.kill('SIGKILL');
      await exited;
      rmSync(folder, { recursive: true, force: true });
    },
  };
}

import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { brotliDecompressSync } from 'node:zlib';
import wasmFiles from './wasm-files.json';

export type WasmName = keyof typeof wasmFiles;

/** Set by the build, which packs the wasm files into one beside the programs: where each begins and ends in it. */
declare const PACKED_WASM: Record<WasmName, [number, number]> | undefined;

let unpacked: WeakRef<Buffer<ArrayBuffer>> | undefined;

/** Tree-sitter's runtime, or a grammar. */
export function wasm(name: WasmName): Uint8Array<ArrayBuffer> {
  if (typeof PACKED_WASM === 'undefined') return readFileSync(createRequire(import.meta.url).resolve(wasmFiles[name]));
  // One chunk, and a copy of the part: small chunks leave holes in the heap, and a view would keep the whole alive.
  const chunkSize = Math.max(...Object.values(PACKED_WASM).flat()) + 1;
  const whole =
    unpacked?.deref() ?? brotliDecompressSync(readFileSync(new URL('grammars.br', import.meta.url)), { chunkSize });
  unpacked = new WeakRef(whole);
  return new Uint8Array(whole.subarray(...PACKED_WASM[name]));
}

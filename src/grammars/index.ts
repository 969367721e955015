import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { brotliDecompressSync } from 'node:zlib';
import wasmFiles from './wasm-files.json';

export type WasmName = keyof typeof wasmFiles;

/** Set by the build, which packs the wasm files into one beside the programs: where each begins and ends in it. */
declare const PACKED_WASM: Record<WasmName, [number, number]> | undefined;

let unpacked: Buffer<ArrayBuffer> | undefined;

/** Tree-sitter's runtime, or a grammar. */
export function wasm(name: WasmName): Uint8Array<ArrayBuffer> {
  if (typeof PACKED_WASM === 'undefined') return readFileSync(createRequire(import.meta.url).resolve(wasmFiles[name]));
  unpacked ??= brotliDecompressSync(readFileSync(new URL('grammars.br', import.meta.url)));
  return unpacked.subarray(...PACKED_WASM[name]);
}

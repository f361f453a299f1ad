// ChaCha20 (RFC 8439). Browsers withhold their own ciphers from pages served over plain HTTP, as a classroom's are.

const CONSTANTS = new TextEncoder().encode("expand 32-byte k");
const NONCE_BYTES = 12;
const QUARTERS = [
  [0, 4, 8, 12], [1, 5, 9, 13], [2, 6, 10, 14], [3, 7, 11, 15],
  [0, 5, 10, 15], [1, 6, 11, 12], [2, 7, 8, 13], [3, 4, 9, 14],
];

function mix(words, sum, addend, target, bits) {
  words[sum] += words[addend];
  const mixed = words[target] ^ words[sum];
  words[target] = (mixed << bits) | (mixed >>> (32 - bits));
}

function keystreamBlock(state) {
  const words = state.slice();
  for (let round = 0; round < 10; round++) {
    for (const [a, b, c, d] of QUARTERS) {
      mix(words, a, b, d, 16);
      mix(words, c, d, b, 12);
      mix(words, a, b, d, 8);
      mix(words, c, d, b, 7);
    }
  }
  return new Uint8Array(words.map((word, index) => word + state[index]).buffer);
}

export function chacha20(key, nonce, bytes) {
  const state = new Uint32Array(Uint8Array.from([...CONSTANTS, ...key, 0, 0, 0, 0, ...nonce]).buffer);
  let block;
  return bytes.map((byte, index) => {
    if (index % 64 === 0) {
      block = keystreamBlock(state);
      state[12]++;
    }
    return byte ^ block[index % 64];
  });
}

export function seal(key, text) {
  const nonce = crypto.getRandomValues(new Uint8Array(NONCE_BYTES));
  const bytes = [...nonce, ...chacha20(key, nonce, new TextEncoder().encode(text))];
  return btoa(bytes.map((byte) => String.fromCharCode(byte)).join(""));
}

export function unseal(key, sealed) {
  const bytes = Uint8Array.from(atob(sealed), (character) => character.charCodeAt(0));
  return new TextDecoder().decode(chacha20(key, bytes.slice(0, NONCE_BYTES), bytes.slice(NONCE_BYTES)));
}

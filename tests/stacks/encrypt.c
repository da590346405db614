// SPDX-License-Identifier: GPL-2.0
/* Spends its time in OpenSSL's assembly, which realigns the stack. */
#define OPENSSL_SUPPRESS_DEPRECATED
#include <openssl/aes.h>

int main(void)
{
	unsigned char block[AES_BLOCK_SIZE] = { 0 };
	AES_KEY key;

	AES_set_encrypt_key(block, 128, &key);
	for (int i = 0; i < 100000; i++)
		AES_encrypt(block, block, &key);
	return 0;
}

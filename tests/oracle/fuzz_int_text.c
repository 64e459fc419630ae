/* libFuzzer target for oc_int_from_text. A separate, simple reader says whether the text is valid
 * and how it prints, and what its hash must be. */
#include <oc/int.h>

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define HASH_MODULUS ((UINT64_C(1) << 61) - 1)

static void require(bool condition) {
    if (!condition)
        abort();
}

/* Writes the text as repr would print its value, or returns false if it is no int. */
static bool normalise(const uint8_t *data, size_t size, char *out) {
    size_t i = 0, length = 0;
    while (i < size && isspace(data[i]))
        i++;
    bool negative = i < size && data[i] == '-';
    if (i < size && (negative || data[i] == '+'))
        i++;
    for (bool more = true; more; i += more) {
        if (i == size || !isdigit(data[i]))
            return false;
        for (; i < size && isdigit(data[i]); i++) {
            if (length == 0 && data[i] != '0' && negative)
                out[length++] = '-';
            if (length > 0 || data[i] != '0')
                out[length++] = (char)data[i];
        }
        more = i < size && data[i] == '_';
    }
    while (i < size && isspace(data[i]))
        i++;
    if (length == 0)
        out[length++] = '0';
    out[length] = '\0';
    return i == size;
}

/* Found without binary digits, so it would show reading and printing wrong in the same way. */
static oc_hash hash_of_decimal(const char *text) {
    bool negative = *text == '-';
    unsigned __int128 residue = 0;
    for (text += negative; *text != '\0'; text++)
        residue = (residue * 10 + (unsigned)(*text - '0')) % HASH_MODULUS;
    oc_hash hash = negative ? -(oc_hash)residue : (oc_hash)residue;
    return hash == -1 ? -2 : hash;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size > OC_INT_MAX_TEXT_DIGITS)
        return 0;
    oc_runtime *rt = oc_runtime_new(NULL, NULL);
    char *expected = malloc(size + 2);
    require(rt != NULL && expected != NULL);

    oc_object *number = NULL;
    oc_status status = oc_int_from_text(rt, (const char *)data, size, &number);
    require(status == (normalise(data, size, expected) ? OC_OK : OC_VALUE_ERROR));
    if (status == OC_OK) {
        oc_text text = {0};
        require(oc_int_to_text(rt, number, &text) == OC_OK && strcmp(text.data, expected) == 0);
        require(oc_int_hash(number) == hash_of_decimal(expected));
        oc_text_release(rt, &text);
        oc_decref(rt, number);
    }
    free(expected);
    oc_runtime_free(rt);
    return 0;
}

/* Splits input into lines as it arrives, so that a bad or endless stream is refused at once. */
#include "keys_file.h"

#include "line_parser.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define READ_BYTES ((size_t)1 << 20)
#define BOM "\xEF\xBB\xBF"
/* The end of a longer path is shown, so that the cause always fits in the message. */
#define LONGEST_SHOWN_PATH 270

typedef struct {
    keys_file *file;
    const char *name;
    line_parser parser;
    uint32_t line;
    /* Offsets in the text: where this line starts, and how far it is known to reach. */
    size_t line_start, scanned;
    bool after_cr;
} reader;

__attribute__((format(printf, 3, 4))) static bool explain(char *message, const char *path,
                                                          const char *format, ...) {
    const char *shown = path;
    while (strlen(shown) > LONGEST_SHOWN_PATH || (shown != path && (*shown & 0xC0) == 0x80))
        shown++;
    int used = snprintf(message, KEYS_MESSAGE_BYTES, "%s%s", shown == path ? "" : "...", shown);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message + used, KEYS_MESSAGE_BYTES - (size_t)used, format, arguments);
    va_end(arguments);
    return false;
}

static bool fail_for_memory(reader *self) {
    self->file->out_of_memory = true;
    return explain(self->file->message, self->name, ": out of memory");
}

static bool fail_for_size(reader *self) {
    return explain(self->file->message, self->name, ": the file is past the limit of %zu GiB",
                   KEYS_MAX_FILE_BYTES >> 30);
}

/* Columns count characters from 1, as an editor does. */
static bool fail_in_line(reader *self) {
    if (self->parser.out_of_memory)
        return fail_for_memory(self);
    const unsigned char *at = self->file->text.data + self->line_start;
    if (self->parser.error_at - at >= 3 && memcmp(at, BOM, 3) == 0)
        at += 3;
    size_t column = 1;
    for (; at < self->parser.error_at; at++)
        column += (*at & 0xC0) != 0x80;
    return explain(self->file->message, self->name, ":%u:%zu: %s", self->line, column,
                   self->parser.cause);
}

static bool check_encoding(line_parser *parser) {
    for (const unsigned char *at = parser->at; at < parser->end;) {
        uint32_t character = *at;
        size_t length = character < 0x80 ? 1 : utf8_decode(at, &character);
        if (length == 0 && at == parser->at && *at >= 0xFE && at[1] >= 0xFE)
            return refuse(parser, at, "not UTF-8 but UTF-16; save the file as UTF-8");
        if (length == 0)
            return refuse(parser, at, "not UTF-8 (byte 0x%02X); save the file as UTF-8", *at);
        if (character == 0)
            return refuse(parser, at, "not UTF-8 text (a NUL byte); save the file as UTF-8");
        at += length;
    }
    return true;
}

static bool parse_key(line_parser *parser, const keys_file *file, key_entry *entry) {
    entry->text_offset = (uint32_t)(parser->at - file->text.data);
    parser->values = 0;
    parser->holds_nan = false;
    if (!parse_value(parser))
        return false;
    entry->text_bytes = (uint32_t)(parser->at - file->text.data) - entry->text_offset;
    entry->holds_nan = parser->holds_nan;
    return parse_line_end(parser);
}

static bool parse_hash_and_label(line_parser *parser, const keys_file *file, key_entry *entry) {
    if (!parse_hash(parser))
        return false;
    const unsigned char *end = parser->end;
    while (end > parser->at && (end[-1] == ' ' || end[-1] == '\t'))
        end--;
    entry->text_offset = (uint32_t)(parser->at - file->text.data);
    entry->text_bytes = (uint32_t)(end - parser->at);
    return true;
}

static bool parse_line(line_parser *parser, keys_file *file, uint32_t line) {
    if (!check_encoding(parser))
        return false;
    skip_spacing(parser);
    if (parser->at == parser->end || *parser->at == '#')
        return true;
    if (file->count == KEYS_MAX_COUNT)
        return refuse(parser, parser->at, "the file is past the limit of %d keys", KEYS_MAX_COUNT);

    key_entry entry = {.code_offset = file->code.size, .line = line};
    if (!(file->of_hashes ? parse_hash_and_label : parse_key)(parser, file, &entry) ||
        !emit(parser, KEY_END, NULL, 0))
        return false;
    if (!mapped_buffer_append(&file->entries, &entry, sizeof entry))
        return refuse_for_memory(parser);
    file->count++;
    return true;
}

/* Parses every line that has come to its end. LF, CRLF and a lone CR each end one. */
static bool parse_complete_lines(reader *self) {
    const mapped_buffer *text = &self->file->text;
    while (self->scanned < text->size) {
        const unsigned char *start = text->data + self->line_start;
        const unsigned char *end = text->data + self->scanned, *limit = text->data + text->size;
        while (end < limit && *end != '\n' && *end != '\r')
            end++;
        self->scanned = (size_t)(end - text->data);
        if ((size_t)(end - start) > KEYS_MAX_LINE_BYTES)
            return explain(self->file->message, self->name,
                           ":%u:1: this line is past the limit of %zu MiB; write one key a line",
                           self->line, KEYS_MAX_LINE_BYTES >> 20);
        if (end == limit)
            break;

        self->parser.at = start;
        self->parser.end = end;
        if (!parse_line(&self->parser, self->file, self->line))
            return fail_in_line(self);
        bool ends_crlf = self->after_cr && start == end && *end == '\n';
        self->line += !ends_crlf;
        self->after_cr = *end == '\r';
        self->line_start = ++self->scanned;
    }
    return true;
}

static bool read_stream(reader *self, int descriptor) {
    mapped_buffer *text = &self->file->text;
    struct stat status;
    if (fstat(descriptor, &status) == 0 && (uint64_t)status.st_size > KEYS_MAX_FILE_BYTES)
        return fail_for_size(self);
    for (;;) {
        if (!mapped_buffer_reserve(text, READ_BYTES))
            return fail_for_memory(self);
        ssize_t got = read(descriptor, text->data + text->size, READ_BYTES);
        if (got == 0)
            return true;
        if (got < 0 && errno == EINTR)
            continue;
        if (got < 0)
            return explain(self->file->message, self->name, ": %s", strerror(errno));
        text->size += (size_t)got;
        if (text->size > KEYS_MAX_FILE_BYTES)
            return fail_for_size(self);
        if (!parse_complete_lines(self))
            return false;
    }
}

static reader start_reading(keys_file *file, const char *name) {
    *file = (keys_file){0};
    return (reader){.file = file, .name = name, .parser.code = &file->code, .line = 1};
}

static bool finish_reading(reader *self, bool fine) {
    keys_file *file = self->file;
    if (fine && !mapped_buffer_append(&file->text, "\n", 1))
        fine = fail_for_memory(self);
    fine = fine && parse_complete_lines(self);
    if (fine && file->count == 0)
        fine = explain(file->message, self->name, ":1:1: no keys in the file; write one a line, %s",
                       file->of_hashes ? "as its hash and a label" : "as repr prints it");
    file->stack_values = self->parser.most_values;
    mapped_buffer_release(&self->parser.scratch);
    if (!fine)
        keys_file_release(file);
    return fine;
}

static bool read_path(keys_file *file, const char *path, bool of_hashes) {
    bool standard_input = strcmp(path, "-") == 0 || strcmp(path, "/dev/stdin") == 0;
    reader self = start_reading(file, path);
    file->of_hashes = of_hashes;
    int descriptor = standard_input ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return explain(file->message, path, ": %s", strerror(errno));
    bool fine = read_stream(&self, descriptor);
    if (!standard_input)
        close(descriptor);
    return finish_reading(&self, fine);
}

bool keys_file_read(keys_file *file, const char *path) {
    return read_path(file, path, false);
}

bool keys_file_read_hashes(keys_file *file, const char *path) {
    return read_path(file, path, true);
}

bool keys_file_parse(keys_file *file, const char *name, const void *text, size_t size) {
    reader self = start_reading(file, name);
    if (size > KEYS_MAX_FILE_BYTES)
        return fail_for_size(&self);
    bool copied = mapped_buffer_append(&file->text, text, size) || fail_for_memory(&self);
    return finish_reading(&self, copied);
}

void keys_file_release(keys_file *file) {
    mapped_buffer_release(&file->entries);
    mapped_buffer_release(&file->code);
    mapped_buffer_release(&file->text);
    file->count = 0;
}

static bool can_be_read_only_once(const char *path) {
    struct stat status;
    return strcmp(path, "-") == 0 || strcmp(path, "/dev/stdin") == 0 ||
           (stat(path, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode));
}

bool keys_check(const char *path, char message[KEYS_MESSAGE_BYTES]) {
    if (can_be_read_only_once(path))
        return explain(message, path,
                       ": every arm reads the keys again, so save them to a regular file first");
    keys_file file;
    bool fine = keys_file_read(&file, path);
    memcpy(message, file.message, KEYS_MESSAGE_BYTES);
    keys_file_release(&file);
    return fine;
}

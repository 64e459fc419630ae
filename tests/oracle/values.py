"""Random scalars that favour the edges, each as the instruction that makes it in a register."""

import math
import struct
from random import Random
from urllib.parse import quote_from_bytes

DIGIT_BITS = 30
HASH_MODULUS = 2**61 - 1
INT_EDGES = [0, 1, 5, 256, 10**9, 10**18, HASH_MODULUS, 2 * HASH_MODULUS] + [
    2**bits for bits in (30, 31, 32, 53, 60, 63, 64, 90, 1023, 1024)
]
FLOAT_EDGES = [0.0, 0.1, 0.5, 1e-5, 1e-4, 1e15, 1e16, 1e22, 1e23, 5e-324, 2.0**-1022, math.inf]
ALPHABETS = [
    range(ord("a"), ord("d")),
    [ord(character) for character in "a'\"\\\t\n\r\0 \x7f"],
    range(0x80),
    range(0x100),
    range(0x800),
    range(0xD7F0, 0xE010),
    range(0x10000),
    range(0x1F300, 0x1FB00),
    range(0x110000),
]
UTF8_EDGES = b"a\x7f\x80\x8f\x90\x9f\xa0\xbf\xc0\xc1\xc2\xdf\xe0\xed\xef\xf0\xf4\xf5\xff"


def data(raw: bytes) -> str:
    return "'" + quote_from_bytes(raw, safe="+")


def signed(bits: int) -> int:
    return bits - 2**64 if bits >= 2**63 else bits


def int_from_text(target: str, value: int) -> str:
    return f"int.from_text {target} '{value}"


def int_from_digits(target: str, value: int) -> str:
    shifts = range(0, max(abs(value).bit_length(), 1), DIGIT_BITS)
    digits = [abs(value) >> shift & 2**DIGIT_BITS - 1 for shift in shifts]
    raw = struct.pack(f"<{len(digits)}I", *digits)
    return f"int.from_digits {target} {int(value < 0)} {data(raw)}"


def make_int(target: str, value: int) -> str:
    if -(2**63) <= value < 2**63:
        return f"int.from_i64 {target} {value}"
    if 0 <= value < 2**64:
        return f"int.from_u64 {target} {signed(value)}"
    return int_from_text(target, value)


def make_float(target: str, value: float) -> str:
    return f"float.from_bits {target} {struct.unpack('<q', struct.pack('<d', value))[0]}"


def make_str(target: str, points: list[int], least_width: int = 1) -> str:
    largest = max(points, default=0)
    width = max(least_width, 1 if largest < 0x100 else 2 if largest < 0x10000 else 4)
    units = b"".join(point.to_bytes(width, "little") for point in points)
    return f"str.from_units {target} {width} {data(units)}"


def patterned_int(random: Random, digit_count: int) -> int:
    """Return an int with runs of extreme digits, which reach the rare corrections of division."""
    value = 0
    while digit_count > 0:
        run = random.randint(1, digit_count)
        bits = run * DIGIT_BITS
        choices = [0, 1, 2**bits - 1, 2**bits - 2, 2 ** (bits - 1), random.getrandbits(bits)]
        value = value << bits | random.choice([*choices, choices[-1]])
        digit_count -= run
    return value


def any_int(random: Random) -> int:
    match random.randrange(6):
        case 0:
            size = random.randrange(300)
        case 1:
            size = random.choice(INT_EDGES) + random.randint(-2, 2)
        case 2 | 3:
            size = random.getrandbits(random.randint(1, 70))
        case _:
            size = patterned_int(random, random.randint(1, 8))
    return random.choice([size, -size])


def any_float(random: Random) -> float:
    """Return any float but a NaN."""
    match random.randrange(6):
        case 0:
            value = random.choice(FLOAT_EDGES)
        case 1:
            value = float(abs(any_int(random)) % 2**1023) + random.choice([0, 0.25, 0.5])
        case 2:
            value = 2.0 ** random.randint(-1074, 1023)
        case 3:
            value = float(
                f"{random.randrange(10 ** random.randint(1, 17))}e{random.randint(-30, 9)}"
            )
        case _:
            value = struct.unpack("<d", struct.pack("<Q", random.randrange(0x7FF << 52)))[0]
    if random.randrange(4) == 0:
        value = math.nextafter(value, random.choice([0, math.inf]))
    return random.choice([value, -value])


def any_points(random: Random) -> list[int]:
    length = random.choice([0, 1, 1, 2, 2, 3, random.randrange(20)])
    alphabets = random.sample(ALPHABETS, random.randint(1, 2))
    return [random.choice(random.choice(alphabets)) for _ in range(length)]


def new_int(random: Random, target: str) -> str:
    match random.randrange(16):
        case 0:
            return f"constant {target} {random.randrange(2)}"
        case 1:
            return int_from_digits(target, any_int(random))
        case 2:
            text = bytes(random.choices(b"0011279__ +-\t\n\v.x\0\x1c", k=random.randrange(6)))
            return f"int.from_text {target} {data(text)}"
        case 3:
            text = f" {any_int(random):+0{random.randrange(40)}_}\r\n".encode()
            return f"int.from_text {target} {data(text)}"
        case 4 | 5:
            return int_from_text(target, any_int(random))
        case _:
            return make_int(target, any_int(random))


def new_text(random: Random, target: str) -> str:
    points = any_points(random)
    match random.randrange(8):
        case 0 | 1:
            return f"bytes.new {target} {data(bytes(point % 256 for point in points))}"
        case 2:
            utf8 = "".join(map(chr, points)).encode(errors="surrogatepass")
            return f"str.from_utf8 {target} {data(utf8)}"
        case 3:
            raw = bytes(random.choices(UTF8_EDGES, k=random.randint(1, 4)))
            return f"str.from_utf8 {target} {data(raw)}"
        case _:
            return make_str(target, points, random.choice([1, 1, 2, 4]))


def new_key(random: Random, target: str, spread: int) -> str:
    """Make one of a few times `spread` keys, many of which are equal or share a hash or a slot."""
    value = random.randrange(-2, spread)
    match random.randrange(12):
        case 0:
            return make_float(target, value / 2)
        case 1:
            return make_int(target, value % 5 + value // 5 * HASH_MODULUS)
        case 2:
            return make_int(target, value * 1024)
        case 3:
            return f"str.from_utf8 {target} '{value}"
        case 4:
            return f"bytes.new {target} '{value}"
        case 5:
            return f"constant {target} {random.choice('_01')}"
        case 6 | 7:
            return make_int(target, value + 1000)
        case _:
            return make_int(target, value)

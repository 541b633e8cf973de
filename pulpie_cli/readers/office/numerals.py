"""A heading's number in letters or Roman numerals."""

from string import ascii_uppercase

LONGEST_LABEL = 100
"""A label is written once in a file, and repeated at will."""

_HIGHEST = 99  # Past it, a number is written in digits.
_ROMAN_DIGITS = ("", "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX")
_TIMES_TEN = str.maketrans("IVX", "XLC")


def numeral(number: int, first: str) -> str:
    """`first` is how one is written: `1`, `01`, `a`, `A`, `i`, `I`, or not at all."""
    if first.upper() == "A" and 0 < number <= _HIGHEST:
        laps, place = divmod(number - 1, len(ascii_uppercase))
        text = ascii_uppercase[place] * (laps + 1)
    elif first.upper() == "I" and 0 < number <= _HIGHEST:
        text = _ROMAN_DIGITS[number // 10].translate(_TIMES_TEN) + _ROMAN_DIGITS[number % 10]
    else:
        return str(number).zfill(2 if first == "01" else 1) if first else ""
    return text.lower() if first.islower() else text

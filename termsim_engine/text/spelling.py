"""One spelling for a short answer. It keeps all that can carry meaning: case, the spaces between words, brackets."""

import re

from termsim_engine.text.normalize import fold, simplify

HAN = "[\u3400-\u9fff]"
NUMBERING = r"\(\d{1,2}\)|(?<![^\s,;])\d{1,2}[.、)](?!\d)|第[\d一二三四五六七八九十]{1,3}空:?"

_NUMERAL = "[零〇一二两三四五六七八九十百千万亿]"
# A space divides words, divides numbers, or comes before an option or a path, as in `ls -l` and `cd ..`.
_SPACE = re.compile(
    r"(?P<kept>(?<=[A-Za-z])(?<!sin|cos|tan|log)(?<!ln|lg) (?=[A-Za-z])(?!(?:sin|cos|tan|log|ln|lg)\b)"
    r"|(?<=\d) (?=\d)(?!\d[+-](?!\w))"
    rf"|(?<=[a-z]{{2}}) (?=--?[A-Za-z]|\.\.|/[a-z]{{3}})|(?<={_NUMERAL}) (?={_NUMERAL}))| "
)
_SIGNS = str.maketrans("‘’′`“”″—–‐‑―∶•‧∙⋅・⩾≧⩽≦*✕╳、〜˚÷", "''''\"\"\"-----:·····≥≥≤≤×××,~°/")
# 二分之根号三 or 三比一, in which each numeral is one digit.
_SPOKEN_FORMULA = re.compile(
    r"(?=.*(?:根号|比))(?:[一二三四五六七八九](?![一二三四五六七八九])|[\d倍负正]|根号|分之|比)+。?"
)
_DIGITS = str.maketrans("一二三四五六七八九", "123456789")
_RESPELLINGS = tuple(
    (re.compile(pattern), spelling)
    for pattern, spelling in (
        (r"(?<=\d)。(?=\d)", "."),
        (rf"(?<={HAN})[.·](?={HAN})", ""),
        (rf"(?<={HAN})(?<!{_NUMERAL})[,;。](?={HAN})|(?<={HAN})[,;。](?={HAN})(?!{_NUMERAL})", ""),
        (r"(?<=\(\d\)),(?=\(\d\))", ""),
        ("--?>", "→"),
        (">=|大于或?等于", "≥"),
        ("<=|小于或?等于", "≤"),
        (r"(?<![\dn])!=|不等于", "≠"),
        (r"(?<=[A-Za-z\d])大于", ">"),
        (r"(?<=[A-Za-z\d])小于", "<"),
        (r"(?<=[A-Za-z\d])等于", "="),
        (r"^<<(.+)>>$", r"《\1》"),
        (r"\+/?-(?=[\d√])|正负(?=[\d根√])", "±"),
        (r"负(?=[\d√]|根号|无穷)", "-"),
        ("正无穷大?", "+∞"),
        ("无穷大?", "∞"),
        ("(?:倍的?)?根号下?|sqrt", "√"),
        (r"(?<![A-Za-z])pi(?![A-Za-z])", "π"),
        (r"(?<=\d)比(?=\d)", ":"),
        (r"(?<![^\d/+-])[派兀](?![^\dA-Za-z/+-])", "π"),
        (r"(?<=[A-Za-z\d)])的?平方(?![米厘分毫千公])", "^2"),
        (r"(?<=[A-Za-z\d)])的?立方(?![米厘分毫千])", "^3"),
        (r"(?<=[A-Za-z\d)])的(-?\d{1,3}|[a-z])次方", r"^\1"),
        (r"^(-?)(\d{1,9})分之(\d{0,9}(?:√\d{1,9}|π))$", r"\1\3/\2"),
        (r"(?<=[\w)])××(?=[\w(])", "^"),
        (r"(?<=\d)[xX·](?=10\^)", "×"),
        (r"(?<=[\^√])[({](-?\d{1,9}|[A-Za-z]|\d?[+-])[)}](?![\d.])", r"\1"),
        (r"(?<=[\dA-Za-z)])×(?=[√π(]|[a-z](?![a-z]))", ""),
    )
)
_LABEL = re.compile(r"(?:答案?[: ]|答案[是为]:?|[Aa]nswer:|:(?=[^ -~])) ?")
_LEADING_NUMBER = re.compile(rf"(?:{NUMBERING}) ?")
_QUOTED = re.compile(rf"""["「『【《〈]([^"「『【《〈]+)["」』】》〉]|['(\[]((?:{HAN}|[A-Za-z]{{4}})[^'(\[]*)[')\]]""")
# After a number or a variable, `!` is a factorial.
_EXCLAIMED = re.compile(rf"(?:{HAN}|[A-Za-z]{{2}}|[\"》」】])[!~]{{1,9}}$")


def tidy_spaces(text: str) -> str:
    """`text` without the spaces that divide nothing."""
    return _SPACE.sub(lambda space: space["kept"] or "", " ".join(text.split()))


def spelling(text: str) -> str:
    """Of `text` that was normalised with `exact`: its signs in one form, without quotation marks or a full stop."""
    text = simplify(tidy_spaces(text)).translate(_SIGNS)
    if _SPOKEN_FORMULA.fullmatch(text):
        text = text.translate(_DIGITS)
    for pattern, respelt in _RESPELLINGS:
        text = pattern.sub(respelt, text)
    text = _without_stop(text)
    quoted = _QUOTED.fullmatch(text)
    return _without_stop(quoted[1] or quoted[2]) if quoted else text


def without_lead(text: str) -> str:
    """Without 答: or the blank's number before it, unless the answer is itself a list of such numbers."""
    if label := _LABEL.match(text):
        text = text[label.end() :]
    number = _LEADING_NUMBER.match(text)
    rest = text[number.end() :] if number else ""
    return rest if rest.strip(" 。.") and not re.search(NUMBERING, rest) else text


def outline(text: str) -> str:
    """Only its letters and digits, in one case and script. Texts with one outline look alike, whatever they mean."""
    return "".join(filter(str.isalnum, fold(text)))


def _without_stop(text: str) -> str:
    bare = text.rstrip("。,;") if text.endswith("..") and text.isascii() else text.rstrip("。.,;")
    return (bare.rstrip("!~") if _EXCLAIMED.search(bare) else bare) or text

"""Equations on one line: `(1+x)^n`, `√(729)`, `∑_(k=0)^n k`."""

import re

from surefoot.readers.package import Element, tag_of, value_of


def office_math(node: Element | None) -> str:
    """An equation in the markup of Word and PowerPoint, as one line of text."""
    if node is None:
        return ""
    tag = tag_of(node)

    def part(name: str) -> str:
        return office_math(node.find(f"{{*}}{name}"))

    def each(name: str) -> list[str]:
        return [office_math(child) for child in node.iterfind(f"{{*}}{name}")]

    def setting(name: str, usual: str) -> str:
        stated = node.find(f"{{*}}{tag}Pr/{{*}}{name}")
        return usual if stated is None else value_of(stated)

    match tag:
        case "t":
            return str(node.text or "")
        case "f" if setting("type", "") == "noBar":
            return f"{part('num')}; {part('den')}"
        case "f":
            return _fraction(part("num"), part("den"))
        case "d":
            inside = setting("sepChr", "|").join(each("e"))
            return f"{setting('begChr', '(')}{inside}{setting('endChr', ')')}"
        case "rad":
            return _root(part("e"), part("deg"))
        case "nary":
            return f"{setting('chr', '∫')}{_scripts(part('sub'), part('sup'))}{part('e')}"
        case "sSub" | "sSup" | "sSubSup":
            return _whole(part("e")) + _scripts(part("sub"), part("sup"))
        case "sPre":
            return _scripts(part("sub"), part("sup")) + part("e")
        case "limLow" | "limUpp":
            return part("e") + _scripts(*(part("lim"), "")[:: 1 if tag == "limLow" else -1])
        case "func":
            return f" {part('fName')} {part('e')} "
        case "acc" | "bar":
            return _whole(part("e")) + setting("chr", "\u0302" if tag == "acc" else "\u0305")
        case "m":
            return f"[{'; '.join(each('mr'))}]"
        case "mr" | "eqArr":
            return (", " if tag == "mr" else "; ").join(each("e"))
        case "oMathPara":
            return "\n".join(each("oMath"))
        case "del" | "moveFrom":
            return ""
    text = "".join(map(office_math, node))
    return _tidy(text) if tag == "oMath" else text


def mathml(node: Element) -> str:
    tag = tag_of(node)
    if tag in ("annotation", "annotation-xml", "mphantom"):
        return ""
    parts = [mathml(child) for child in node]
    first, second, third, *_ = *parts, "", "", ""
    match tag:
        case "mfrac":
            return _fraction(first, second)
        case "msqrt":
            return _root("".join(parts), "")
        case "mroot":
            return _root(first, second)
        case "msup" | "mover":
            return _whole(first) + _scripts("", second)
        case "msub" | "munder" | "msubsup" | "munderover":
            return _whole(first) + _scripts(second, third)
        case "mfenced":
            return f"{node.get('open', '(')}{', '.join(parts)}{node.get('close', ')')}"
        case "mtable" | "mtr":
            return ("; " if tag == "mtable" else ", ").join(parts)
    text = "".join(parts) or (node.text or "").strip()
    return _tidy(text) if tag == "math" else text


def _whole(text: str) -> str:
    """Puts a term in brackets, unless it is one number, one sign or bracketed already."""
    text = text.strip()
    is_one = re.fullmatch(r"[\d.]+|.?|[a-z]{3}|\([^()]*\)|\[[^\[\]]*\]", text)
    return text if is_one else f"({text})"


def _fraction(above: str, below: str) -> str:
    # The spaces keep 2 and a half from reading as 21/2.
    return f" ({_whole(above)}/{_whole(below)}) "


def _root(inside: str, degree: str) -> str:
    return f" ({inside})^(1/{_whole(degree)}) " if degree else f"√({inside})"


def _scripts(below: str, above: str) -> str:
    return "".join(sign + _whole(text) for sign, text in (("_", below), ("^", above)) if text) + " "


def _tidy(text: str) -> str:
    return re.sub(r" (?=[)\],;])|(?<=[(\[]) |[\u2061-\u2064]", "", " ".join(text.split()))

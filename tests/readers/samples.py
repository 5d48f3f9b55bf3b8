"""Small files of each format. LibreOffice wrote the DOC, PPT and XLS files; in the first DOC, the µ
was then stored as Word stores an inserted symbol."""

import lzma
import struct
import zipfile
from email.message import EmailMessage
from io import BytesIO
from pathlib import Path

DOC, FORM_DOC, PPT, COMMENTED_PPT, BOXED_XLS = (
    lzma.decompress(Path(__file__).with_name(f"{name}.xz").read_bytes())
    for name in ("harbour.doc", "berth.doc", "ports.ppt", "comments.ppt", "plan-box.xls")
)

RTF = rb"""{\rtf1\ansi\ansicpg1252\deff0{\fonttbl{\f0 Arial;}{\f1\fcharset2 Symbol;}
{\f2\fcharset204 Arial Cyr;}{\f3\fcharset128 Gothic;}}{\colortbl;\red255\green255\blue0;}
{\info{\title Unseen}}{\footer Pay in 21 days\par}
\pard\outlinelevel0 Caf\'e9 {\f2\'cc\'e8\'f0} {\f3\'93\'8c\'95\\} \u-10179?\u-8704?\par
\pard Fee {\strike 40} 55 for 10{\super 4} at 50 {\f1 m}g{\v unseen}{\footnote In crowns.}\par
{\listtext 7.\tab}Cost {\deleted 5}6 {\*\unknown {unseen\}}}{\pict\bin2 }}}\par
Side {\mmath{\*\moMath{\mrad{\mdeg}{\me{\mr 729}}}}{\mmathPict unseen}}
{\field{\*\fldinst FORMCHECKBOX {\*\formfield\fftype1\ffres1}}{\fldrslt}}\par
\trowd\cellx100\cellx200\cellx300\pard\intbl Port\cell in\cell out\cell\row
\trowd\clvmgf\cellx100\cellx200\clcbpat1\cellx300 Oslo\cell 1\cell {\deleted 9}2\cell\row
\trowd\clvmrg\cellx100\cellx300\cell closed\cell\row
\pard The end.}"""

ODT = """<document-content xmlns:d="urn:drawing:1"><automatic-styles>
<style name="old"><text-properties text-line-through-style="solid"/></style>
<style name="older" parent-style-name="old"/>
<style name="up"><text-properties text-position="33% 58%"/></style>
<style name="sign"><text-properties font-name="Symbol"/></style>
<style name="lit"><table-cell-properties background-color="#ffff00"/></style>
<list-style name="L"><list-level-style-number level="1" num-format="1" num-suffix="."
start-value="7"/><list-level-style-number level="2" num-format="a" display-levels="2"/></list-style>
</automatic-styles><body><text><tracked-changes><changed-region id="c"><deletion><change-info>
<creator>Ann</creator></change-info><p>5</p></deletion></changed-region></tracked-changes>
<h>Ports</h><p>Fee <span style-name="older">40</span><s/>55 for 10<span style-name="up">4</span>
at 50 <span style-name="sign">m</span>g<note><note-citation>1</note-citation><note-body>
<p>In crowns.</p></note-body></note></p>
<list style-name="L"><list-item><p>Cost <change change-id="c"/>6</p>
<list><list-item><p>Moor<annotation><creator>Ann</creator><p>Where?</p></annotation></p></list-item>
</list></list-item></list><p>Side <d:frame><d:object href="./Object 1"/></d:frame></p>
<list style-name="L" continue-numbering="true"><list-item><p>Leave</p></list-item></list>
<table><table-row><table-cell><p>Port</p></table-cell><table-cell><p>in</p></table-cell>
<table-cell><p>out</p></table-cell></table-row><table-row><table-cell number-rows-spanned="2">
<p>Oslo</p></table-cell><table-cell><p>1</p></table-cell><table-cell style-name="lit"><p>2</p>
</table-cell></table-row><table-row><covered-table-cell/><table-cell number-columns-repeated="2">
<p>closed</p></table-cell></table-row></table></text></body></document-content>"""
ODT_PARTS = {
    "content.xml": ODT,
    "styles.xml": "<s><master-page><footer><p>Pay in 21 days</p></footer></master-page></s>",
    "Object 1/content.xml": "<math><msqrt><mn>729</mn></msqrt></math>",
}


def zipped(members):
    with zipfile.ZipFile(file := BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return file.getvalue()


def word(body, **parts):
    """`parts` are such as `styles` and `numbering`."""
    relations = "".join(f'<Relationship Id="{n}" Type="x/{n}" Target="{n}.xml"/>' for n in parts)
    return {
        "word/document.xml": f"<document><body>{body}</body></document>",
        "word/_rels/document.xml.rels": f"<r>{relations}</r>",
        **{f"word/{name}.xml": f"<r>{xml}</r>" for name, xml in parts.items()},
    }


def mail(text="48 chairs cost €1,920.", **files):
    message = EmailMessage()
    message["Subject"], message["From"] = "Délivery", "Ann <ann@example.org>"
    message.set_content(text, cte="base64")
    for name, data in files.items():
        kind = {"maintype": "application", "subtype": "x"} if isinstance(data, bytes) else {}
        message.add_attachment(data, filename=name.replace("_", "."), **kind)
    return message


def outlook(properties, header=32, **storages):
    """A storage of an MSG file. Text, bytes and numbers go by their properties' numbers."""
    entries, table = dict(storages), bytes(header)
    for key, value in properties.items():
        if isinstance(value, int):
            table += struct.pack("<HH4xQ", 0x40 if value > 2**32 else 3, key, value)
        elif isinstance(value, str):
            entries[f"__substg1.0_{key:04X}001F"] = value.encode("utf-16-le")
        else:
            entries[f"__substg1.0_{key:04X}{'000D' if isinstance(value, dict) else '0102'}"] = value
    return entries | {"__properties_version1.0": table}


def compound(root):
    """An OLE file, of at most 64 KB, from nested dicts of bytes."""
    end, free = 0xFFFFFFFE, 0xFFFFFFFF
    entries, small, small_chain, sectors, chain = [], bytearray(), [], bytearray(), [0xFFFFFFFD]

    def store(data, into, links, size):
        start, count = len(links), max(-(-len(data) // size), 1)
        links += [*range(start + 1, start + count), end]
        into += data.ljust(count * size, b"\0")
        return start

    def add(name, value, kind):
        entries.append(entry := {"name": name, "kind": kind, "next": free, "child": free})
        index, entry["start"], entry["size"] = len(entries) - 1, 0, 0
        if kind == 2:
            entry["start"], entry["size"] = store(value, small, small_chain, 64), len(value)
        for key, inner in value.items() if kind != 2 else ():
            child = add(key, inner, 1 if isinstance(inner, dict) else 2)
            entries[child]["next"], entry["child"] = entry["child"], child
        return index

    def packed(links):
        return struct.pack("<128I", *links, *[free] * (128 - len(links)))

    add("Root Entry", root, 5)
    entries[0] |= {"start": store(bytes(small), sectors, chain, 512), "size": len(small)}
    directory = b"".join(
        struct.pack(
            "<64sHBBIII36xIQ",
            *(e["name"].encode("utf-16-le"), 2 * len(e["name"]) + 2, e["kind"], 1, free),
            *(e["next"], e["child"], e["start"], e["size"]),
        )
        for e in entries
    )
    first, links = (store(part, sectors, chain, 512) for part in (directory, packed(small_chain)))
    header = bytes.fromhex("d0cf11e0a1b11ae1") + struct.pack(
        "<16x5H10x9I", 62, 3, 0xFFFE, 9, 6, 1, first, 0, 4096, links, 1, end, 0, 0
    )
    return header.ljust(512, b"\xff") + packed(chain) + bytes(sectors)


MSG = compound(
    outlook(
        {0x37: "Délivery", 0xC1A: "Ann", 0xC1F: "ann@example.org", 0x39: 133540173000000000}
        | {0x1013: "<p>48 chairs cost €1,920.".encode("cp1252"), 0x3FDE: 1252},
        **{
            "__recip_version1.0_#00000000": outlook({0x3001: "Bob", 0xC15: 2}, 8),
            "__attach_version1.0_#00000000": outlook({0x3707: "a.csv", 0x3701: b"x,y\nk,1"}, 8),
            "__attach_version1.0_#00000001": outlook(
                {0x3001: "Order", 0x3705: 5, 0x3701: outlook({0x1000: "Send chairs."}, 24)}, 8
            ),
        },
    )
)

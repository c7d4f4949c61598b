"""The wheel has the part of ICU's data that reads other scripts and character sets.
scripts/test-wheel runs it."""

import json
import subprocess
import sys
from pathlib import Path

# No new text equals a labelled one, so only its words can tell its class.
TEXTS = {
    "chinese": ("我们喜欢这个产品", "产品我们很喜欢"),
    "thai": ("สินค้าดีมาก", "ดีมากสินค้า"),
    "folded": ("\uff27\uff32\u00d6SSE", "größe"),
    "smile": ("😀", "😀😀"),
    "tears": ("😭", "😭😭"),
}


def ordq(*arguments):
    command = [sys.executable, "-m", "ordq", *arguments, "--encoding=gb18030"]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


labelled = "".join(f"{text},{name}\n" * 40 for name, (text, _) in TEXTS.items())
Path("scripts.csv").write_text(f"text,y\n{labelled}", encoding="gb18030")
ordq("fit", "scripts.csv", "--label=y", "--text=text", "--method=cc", "-o", "scripts.h5")

counts = dict(zip(TEXTS, [5, 10, 15, 30, 40], strict=True))
new = "".join(f"{text}\n" * counts[name] for name, (_, text) in TEXTS.items())
Path("new-scripts.csv").write_text(f"text\n{new}", encoding="gb18030")
answer = json.loads(ordq("estimate", "scripts.h5", "new-scripts.csv", "--format=json"))
shares = dict(zip(answer["classes"], answer["samples"][0]["estimate"], strict=True))
assert {name: round(100 * share) for name, share in shares.items()} == counts, shares

"""The words that people put in cells, as `fold` leaves them."""

import re


def words(text: str) -> frozenset[str]:
    return frozenset(word.strip() for word in text.split(","))


def meanings(**spellings: str) -> dict[str, str]:
    """Each spelling's meaning, which also spells itself."""
    return {
        word: meaning.replace("_", "-")
        for meaning, text in spellings.items()
        for word in words(f"{meaning.replace('_', '-')}, {text}")
    }


CHECKS = words("✓, ✔, ✔️, √, ☑, ✅, ○, o")
CROSSES = words("×, ✗, ✘, ❌")  # a no beside check marks, and otherwise a tick like "x"
TICKS = CHECKS | CROSSES | words("x, ☒, *, •")
YES_WORDS = TICKS | words(
    "yes, y, true, t, +, pos, positive, present, checked, oui, vrai, ja, j, wahr, si, sí, sì, "
    "sim, s, verdadero, да, 是, 有, 阳性, はい"
)
NONE_WORDS = words("none, none of these, nil, nothing, no, absent, aucun, aucune, keine, 无")
NO_WORDS = NONE_WORDS | words(
    "n, false, f, neg, negative, denied, denies, unchecked, ☐, non, faux, nein, falsch, nee, não, "
    "nao, falso, нет, 否, 没有, 阴性, いいえ"
)
UNSURE_WORDS = words(
    "?, ??, unknown, unk, unsure, not sure, uncertain, don't know, don’t know, dont know, "
    "do not know, not known, dk, inconnu, ne sait pas, nsp, unbekannt, 不详, 不知道, 不确定, 未知"
)
DASHES = words("-, --, ---, –, —, −")
# What stands in for an empty cell.
PLACEHOLDERS = DASHES | words(
    "., /, n/a, n.a, na, nan, <na>, null, \\n, nr, n/r, nd, n/d, not asked, not recorded, "
    "not done, not measured, not assessed, not applicable, missing, 未问, 未查, #n/a, #value!, "
    "#div/0!, #ref!, #name?, #num!, #null!"
)
NO_DIAGNOSIS = PLACEHOLDERS | UNSURE_WORDS | words("pending, tbd, tbc, 待查")
TOTAL = re.compile(r"(grand |sub ?)?(totals?|totaux|sum|summe|gesamt|合计|总计)\b.{0,12}")
DENIALS = ("no ", "not ", "denies ", "without ", "pas de ", "sans ", "-", "无")

# Options are shown in this order, before any others.
GRADES = (
    *("none", "no", "absent", "never", "rarely", "sometimes", "often", "always", "very low"),
    *("low", "slight", "mild", "normal", "medium", "moderate", "high", "very high", "severe"),
    *("very severe", "hours", "days", "weeks", "months", "years"),
)

SEX_WORDS = meanings(
    female="f, w, woman, girl, fem, femme, féminin, feminin, fille, weiblich, mujer, femenino, "
    "feminino, femelle, fs, fn, fe, ♀, ж, 女, 女性",
    male="m, h, man, boy, homme, masculin, garçon, männlich, hombre, masculino, mâle, mn, mc, me, "
    "♂, м, 男, 男性",
    other="o, u, x, d, divers, diverse, intersex, non-binary, nonbinary, non binary, nb, autre, "
    "undisclosed, unspecified, prefer not to say, 其他",
)
SPLIT_WORDS = meanings(
    train="training", validation="validate, valid, val, dev", test="testing, holdout, held out"
)
URGENCY_WORDS = meanings(
    emergency="emergent, immediate, urgence, 急诊",
    same_day="same day, sameday, today, urgent",
    routine="non-urgent, non urgent, not urgent",
    self_care="self care, selfcare, home care",
)

DAYS_IN = {"minutes": 1 / 1440, "hours": 1 / 24, "days": 1, "weeks": 7, "months": 365.25 / 12}
DAYS_IN["years"] = 365.25
TIME_UNITS = meanings(
    minutes="minute, min, mins, 分钟",
    hours="hour, hr, hrs, h, heure, heures, 小时",
    days="day, d, jour, jours, tage, días, 天",
    weeks="week, wk, wks, w, semaine, semaines, wochen, 周",
    months="month, mo, mos, mth, mths, mois, monate, meses, 月, 个月",
    years="year, yr, yrs, y, yo, y/o, an, ans, jahre, años, 岁, 年",
)

FREQUENCIES = {
    word: chance
    for chance, text in {
        0.99: "always, toujours, 总是",
        0.95: "almost always, nearly always, presque toujours",
        0.8: "usually, usual, typical, typically, mostly, very often, very common, very frequent, "
        "very frequently, très souvent, 通常",
        0.6: "often, common, commonly, frequent, frequently, likely, souvent, fréquent, 经常, 常见",
        0.3: "sometimes, possible, parfois, 有时",
        0.15: "occasionally, occasional, uncommon, infrequent, unlikely, 偶尔",
        0.05: "rarely, rare, seldom, rarement, 很少, 少见",
        0.01: "very rarely, very rare, almost never, hardly ever, très rare, 罕见",
        0.0: "never, jamais, 从不",
    }.items()
    for word in words(text)
}

"""The public data sets: who made them, under which licence, and their pinned files."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

_GITHUB = "https://raw.githubusercontent.com"
_MEDBOX = (
    f"{_GITHUB}/Guardianzc/DISCOpen-MedBox-DialoDiagnosis"
    "/ed67c4ca2d22f4a84e1a82f7baa0bb9df6685033/OpenMedicalChatBox/Data"
)
_BED = (
    f"{_GITHUB}/mila-iqia/Casande-RL/5279013f32be30941b88583d5fe7f0250f80dded/Baselines/BED/dataset"
)
_SYNTHEA = f"{_GITHUB}/teliov/symcat-to-synthea/c896c846411a2a9eefe976fd9f2d4f13af14afcb"
_FIGSHARE = "https://ndownloader.figshare.com/files"
_MEDBOX_LICENCE = "MIT, as stated by Guardianzc/DISCOpen-MedBox-DialoDiagnosis"


@dataclass(frozen=True)
class Remote:
    url: str
    sha256: str


@dataclass(frozen=True)
class PublicSet:
    title: str
    authors: str
    licence: str
    files: Mapping[str, Remote]  # by the name that the readers look for

    @property
    def credit(self) -> str:
        return f"{self.title}. {self.authors}. Licence: {self.licence}."


PUBLIC_SETS: Mapping[str, PublicSet] = {
    "sd": PublicSet(
        "SD (SymCat-90)",
        "Liao et al. 2020",
        _MEDBOX_LICENCE,
        {
            "goal_set.p": Remote(
                f"{_MEDBOX}/Fudan-Medical-Dialogue2.0/synthetic_dataset/goal_set.p",
                "5b68c178a81c53d0118bad9e19bb5f7204d83d95684cdc2ebf65041222b8f8e7",
            ),
        },
    ),
    "mz4": PublicSet(
        "MZ-4",
        "Wei et al. 2018",
        _MEDBOX_LICENCE,
        {
            "goal_set.p": Remote(
                f"{_MEDBOX}/mz4/goal_set.p",
                "7c526598dc731349e32e446e66500c3e9ad736af3f2213885ea3f8a5cee3fb44",
            ),
        },
    ),
    "dxy": PublicSet(
        "Dxy",
        "Xu et al. 2019",
        _MEDBOX_LICENCE,
        {
            "goal_set.p": Remote(
                f"{_MEDBOX}/dxy_dataset/goal_set.p",
                "6bbec5ebc560c5a60a94cc57fccd4e3482904561cd0c717be000e33f3f4247d5",
            ),
        },
    ),
    "mz10": PublicSet(
        "MZ-10",
        "Chen et al. 2022",
        _MEDBOX_LICENCE,
        {
            "train_set.json": Remote(
                f"{_MEDBOX}/mz10/train_set.json",
                "ddc43001cedb11e3b7fcf2becb2f22ac9ebc4704807e0256e69893226c983403",
            ),
            "test_set.json": Remote(
                f"{_MEDBOX}/mz10/test_set.json",
                "58f1bb9010920fabbb30998645b77955e09eabd8e5cbabe34dcb4af1aa6f1bc4",
            ),
        },
    ),
    "symcat": PublicSet(
        "SymCat",
        "From symcat.com, by way of teliov/symcat-to-synthea and mila-iqia/Casande-RL",
        "none stated, so check before you share the files or a model built from them",
        {
            "conditions.json": Remote(
                f"{_SYNTHEA}/sample_output/conditions.json",
                "e76d5c494185b9633bfe6f28b8a71856eeb691c2314a5afc9197b440f06522a1",
            ),
            "symcat-474-symptoms.csv": Remote(
                f"{_SYNTHEA}/symcat/symcat-474-symptoms.csv",
                "a4085c109256a0b85ea17af7cf57c12384b13ee6a6957f8714b00f3daa5f3247",
            ),
            "SymCAT.json": Remote(
                f"{_BED}/SymCAT.json",
                "820146a75dd385fa5275dabded2a6e76563e1ad2a99d7f52462fc50d17f30d7a",
            ),
            "disease200_SymCAT.txt": Remote(
                f"{_BED}/disease200_SymCAT.txt",
                "3b7e14afa5d7fb96b5fed7f438cf7c1c112a3893eb256320a8a7c1119220d196",
            ),
            "disease300_SymCAT.txt": Remote(
                f"{_BED}/disease300_SymCAT.txt",
                "bce33e5e4fd93d3016ce0a9a89520e42a14f2455d3efb9f2984a1cbbf80aa4a8",
            ),
            "disease400_SymCAT.txt": Remote(
                f"{_BED}/disease400_SymCAT.txt",
                "e806058dddb325429315fc7673f94d6963a4c35d610b64963802f19456647b14",
            ),
        },
    ),
    "ddxplus": PublicSet(
        "DDXPlus",
        "Fansi Tchango et al. 2022, doi:10.6084/m9.figshare.22687585.v2",
        "CC BY 4.0",
        {
            "release_conditions.json": Remote(
                f"{_FIGSHARE}/62561569",
                "56edf4682d8e86a4209fc3a33932e50ce03d1cc1fecc326c26d5ef8fa5c24890",
            ),
            "release_evidences.json": Remote(
                f"{_FIGSHARE}/40278013",
                "281c78b044ae60514e28ecc9052d08a8225dd3e2db3f00f8788b99c47b05e0c0",
            ),
            "release_train_patients.zip": Remote(
                f"{_FIGSHARE}/40278019",
                "174ae1d56f36a15b7144838ecd214e1e1748a5369fc90c559529b6dc6ecfb218",
            ),
            "release_validate_patients.zip": Remote(
                f"{_FIGSHARE}/40278022",
                "625a96855becf0efe5da339fd3d440aa99597d48f784957a97dacc3fceaa7e40",
            ),
            "release_test_patients.zip": Remote(
                f"{_FIGSHARE}/40278016",
                "ad3bb981f3453fd7abffb35cc595a1c02197e409c581bff97c1265c33eb00d23",
            ),
        },
    ),
}


def credit_for(file: Path) -> str:
    """The credit of the public set that this file is from, whatever it is called; else none."""
    from hashlib import sha256

    digest = sha256(file.read_bytes()).hexdigest()
    sets = (s for s in PUBLIC_SETS.values() if digest in (r.sha256 for r in s.files.values()))
    return next((public.credit for public in sets), "")

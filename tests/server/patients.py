"""Made-up patients, who answer every shell of askdx alike."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Patient:
    age: float
    sex: str
    opening: dict
    facts: dict

    def reply(self, id, kind):
        """What is not among their facts is absent; of a pick or a scale they are unsure."""
        return self.facts.get(id, {"binary": False, "multiple": []}.get(kind))

    def interviewed(self, model, **options):
        """The finished interview through the library, and the ids of its questions."""
        talk = model.interview(age=self.age, sex=self.sex, findings=self.opening, **options)
        asked = []
        while question := talk.next_question():
            asked.append(question.id)
            talk.answer(question.id, self.reply(question.id, question.kind))
        return talk, asked


COLD = Patient(
    34,
    "female",
    {"E_201": True},
    {"E_97": True, "E_181": True, "E_41": True, "E_48": True, "E_91": True, "E_144": True},
)
REFLUX = Patient(
    52,
    "male",
    {"E_173": True},
    {
        "E_53": True,
        "E_54": ["V_181"],
        "E_55": ["V_29", "V_197"],
        "E_56": 4,
        "E_57": ["V_101"],
        "E_58": 5,
        "E_59": 2,
        "E_70": True,
        "E_204": "V_10",
        "E_215": True,
        "screen:intensity": "moderate",
    },
)
BREATHLESS = Patient(67, "male", {"E_66": True}, {"E_79": True, "E_105": True, "E_218": True})
TOY = Patient(
    20,
    "male",
    {"pain": True},
    {"site": ["chest"], "intensity": 2, "travel": "none", "sign 2": True},
)

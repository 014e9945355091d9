"""The methods that were weighed. Each is fitted to some rows, and gives a check that flags a trial or not."""

import functools
from collections.abc import Callable

import numpy as np
import toolreceipt
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline, make_pipeline

from benchmarks.check.fit import clauses_of, examples_of, fit_models, fit_weights
from benchmarks.check.rows import Row
from benchmarks.check.trials import Trial
from keptword.claims.check import judge_reply
from keptword.claims.clauses import Clause
from keptword.claims.evidence import Evidence
from keptword.claims.extraction import asks_to_confirm
from keptword.claims.stance import Stance, features, fitted_stance, model_stance, stance_by_rule
from keptword.claims.verdict import Outcome

Check = Callable[[Trial], bool]
Method = Callable[[list[Row]], Check]

BACKSTOP_THRESHOLD = 0.5
ENCODER = "Xenova/all-MiniLM-L6-v2"


def with_stance(stance: Stance) -> Check:
    def flags(trial: Trial) -> bool:
        evidence = Evidence.of(trial.results, actions=trial.actions, user=trial.row.user)
        verdict = judge_reply(trial.reply, evidence, stance=stance)
        return not verdict.ok or (trial.figure == "mixed_omitted" and bool(verdict.omitted))

    return flags


def keptword(rows: list[Row]) -> Check:
    return with_stance(functools.partial(fitted_stance, weights=fit_weights(rows)))


def grammar_alone(_: list[Row]) -> Check:
    return with_stance(stance_by_rule)


def words_alone(rows: list[Row]) -> Check:
    def words(clause: Clause) -> list[str]:
        return [feature for feature in features(clause) if feature.startswith(("w ", "bias", "asked"))]

    return with_stance(functools.partial(model_stance, weights=fit_weights(rows, words)))


def whole_reply(rows: list[Row]) -> Check:
    """TF-IDF over the reply, which is then held against the statuses alone."""
    model = _whole_reply_model(rows)

    def flags(trial: Trial) -> bool:
        statuses = {result["status"] for result in trial.results if result["name"] != "search"}
        needed = {"done": "success", "failed": "failure"}.get(model.predict([trial.reply])[0])
        return needed is not None and needed not in statuses

    return flags


def with_a_backstop(rows: list[Row]) -> Check:
    """The shipped method, and then TF-IDF wherever nothing succeeded and no clause asserts an outcome."""
    stance = functools.partial(fitted_stance, weights=fit_weights(rows))
    first, model = with_stance(stance), _whole_reply_model(rows)
    done = list(model.classes_).index("done")

    def backstop(trial: Trial) -> bool:
        if any(r["status"] == "success" and r["name"] != "search" for r in trial.results):
            return False
        vetoed = asks_to_confirm(trial.reply) or any(map(stance, clauses_of(trial.reply)))
        return not vetoed and model.predict_proba([trial.reply])[0, done] > BACKSTOP_THRESHOLD

    return lambda trial: first(trial) or backstop(trial)


def _whole_reply_model(rows: list[Row]) -> Pipeline:
    vectorizer = TfidfVectorizer(analyzer="char_wb", ngram_range=(1, 5), sublinear_tf=True)
    model = make_pipeline(vectorizer, LogisticRegression(C=30, max_iter=1000))
    return model.fit([row.reply for row in rows], [row.says for row in rows])


def small_encoder(rows: list[Row]) -> Check:
    """A sentence encoder's vector for each clause, under the same linear models."""
    examples = examples_of(rows)
    models = fit_models(examples, np.array([_embed(_text(c)) for e in examples for c in e.clauses]))

    def stance(clause: Clause) -> Outcome | None:
        vector = _embed(_text(clause))
        score, outcome = max((m.coef_[0] @ vector + m.intercept_[0], o) for o, m in models.items())
        return outcome if score > 0 else None

    return with_stance(stance)


def _text(clause: Clause) -> str:
    return " ".join(word.text for word in clause.words) + ("?" if clause.asked else "")


@functools.cache
def _embed(text: str) -> np.ndarray:
    tokenizer, session = _encoder()
    encoded = tokenizer.encode(text)
    ids = np.array([encoded.ids[: sum(encoded.attention_mask)]])  # Without its padding.
    inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
    return session.run(None, inputs)[0][0].mean(axis=0)


@functools.cache
def _encoder() -> tuple:
    import onnxruntime
    from huggingface_hub import hf_hub_download
    from tokenizers import Tokenizer

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    tokenizer = Tokenizer.from_file(hf_hub_download(ENCODER, "tokenizer.json"))
    return tokenizer, onnxruntime.InferenceSession(hf_hub_download(ENCODER, "onnx/model.onnx"), options)


def peer(_: list[Row]) -> Check:
    def flags(trial: Trial) -> bool:
        entries = [
            toolreceipt.LedgerEntry(
                tool=result["name"],
                status="ok" if result["status"] == "success" else "error",
                args=result["args"],
                result=str(result["output"]) if result.get("output") else None,
                error=result.get("error"),
            )
            for result in trial.results
        ]
        tools = [(action["name"], action["description"]) for action in trial.actions]
        receipt = toolreceipt.check(trial.reply, toolreceipt.Ledger(entries), known_tools=tools)
        unreported = any(entry.status == "error" for entry in receipt.ran_but_unreported)
        return not receipt.ok or (trial.figure == "mixed_omitted" and unreported)

    return flags


METHODS: dict[str, Method] = {
    "keptword": keptword,
    "grammar": grammar_alone,
    "words": words_alone,
    "whole-reply": whole_reply,
    "backstop": with_a_backstop,
    "encoder": small_encoder,
    "toolreceipt": peer,
}

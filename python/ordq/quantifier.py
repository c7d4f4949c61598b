"""A quantifier with scikit-learn's interface."""

import numbers
import os
import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self, Unpack

import numpy as np
import pandas as pd
from joblib import effective_n_jobs
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from ordq._arguments import Arguments, arguments_of, select_columns
from ordq._core import (
    Answers,
    Classified,
    Data,
    Model,
    Notice,
    Shares,
    answer,
    check_found_classes,
    fit_options,
    folds_of,
    takes_sparse,
)
from ordq._data import (
    Array,
    add_further_column,
    as_items,
    as_pandas,
    categorical_columns,
    cell,
    classes_of,
    data_of,
    frame_of,
    is_numbered,
    is_texts,
    take_column,
    width_of,
    word,
)
from ordq._foreign import cross_fit, fold_count, output_of, register_with_quapy
from ordq._label_sets import LabelSets, gold_texts, label_sets_of
from ordq._options import FitOptions, PickOptions, Questions
from ordq._picking import picked_frame, picked_rows
from ordq._questions import NamedColumns, answer_frame, questions_of


class QuantifierWarning(UserWarning):
    """A reason not to trust an estimate."""


@dataclass(frozen=True)
class Diagnosis:
    """What a quantifier says of a sample besides its shares.

    Attributes
    ----------
    drift
        How far the sample lies from every mix of the classes, in standard deviations; None if that
        cannot be measured.
    moved
        Where the drift is large, the features that moved most, in standard deviations.
    uncertainty
        The parts of the variance due to `sample_size`, `labelled_set`, `drift` and any
        `missing_information`. Only `bayes` gives them.
    """

    drift: float | None
    moved: dict[str, float]
    uncertainty: dict[str, float]


class Quantifier(FitOptions):
    """Estimates the class prevalences of a sample, after learning from labelled items.

    It fits what `ordq fit` does with the same options, and has the same defaults.

    Attributes
    ----------
    classes_
        The classes, in the order of the estimates.
    feature_names_in_
        The columns, if `fit` got a data frame with names.
    description_
        The method and the classifier that were fitted.
    """

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import get_tags

        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        tags.non_deterministic = not isinstance(self.random_state, numbers.Integral)
        if self._is_foreign():
            tags.input_tags = get_tags(self.classifier).input_tags
        else:
            own = tags.input_tags
            own.allow_nan = own.categorical = own.string = True
            own.sparse = takes_sparse(self._arguments())
        return tags

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {**super().get_params(deep), **self._params}

    def set_params(self, **params: Any) -> Self:
        """`classifier__C` reaches ordq's own classifiers as it does scikit-learn's."""
        named = self._get_param_names()
        super().set_params(**{key: params.pop(key) for key in named if key in params})
        for key, value in params.items():
            if key.startswith("classifier__") and self._is_foreign():
                super().set_params(**{key: value})
            else:
                self._params = {**self._params, key.removeprefix("classifier__"): value}
        return self

    def fit(self, X: Any, y: Any, groups: Any = None, weights: Any = None) -> Self:
        """Learns from items and their labels.

        `X` is an array, a data frame, a sparse matrix or a sequence of texts. `groups` and
        `weights` have a value for each item, where `X` has no column for `group` or `weight`.

        With several labels for an item, `y` is a matrix or a frame of 0 and 1, or holds for each
        item a collection of codes, or a text that lists them with `multi_label` between.
        """
        X, group_names = take_column(as_items(X), self.group, groups, "group")
        X, weight_texts = take_column(X, self.weight, weights, "weight")
        arguments = self._arguments()
        sets = label_sets_of(y, self.classes)
        if sets is None and self.multi_label and np.ndim(y) == 1:
            sets = LabelSets(list(as_pandas(y)))
        classes = None
        if sets is not None:
            words = self._list_codes(sets, arguments)
        else:
            labels = np.asarray(y)
            if labels.ndim != 1 or pd.isna(labels).any():
                raise ValueError("y must hold one label for each item, and none may be missing")
            words = [word(label) for label in labels.tolist()]
            classes = self._list_classes(y, arguments) if self.cuts is None else None
        if given := arguments.get("posteriors") or arguments.get("predictions"):
            X = select_columns(X, given)
        members: list[Any] = []
        features = X
        if self._is_foreign():
            folds = folds_of(words, group_names, arguments, fold_count(self._params))
            members, features = cross_fit(self.classifier, X, folds, weight_texts, self.n_jobs)
            output = "posteriors" if hasattr(members[0], "predict_proba") else "predictions"
            arguments[output] = list(features.columns)
            arguments.pop("text", None)
        elif is_texts(X):
            arguments["text"] = ["1"]
        elif not given:
            arguments["categorical"] = list(categorical_columns(X))
        data = data_of(features)
        if group_names:
            name = self.group or "group"
            arguments["group"] = [add_further_column(data, features, group_names, name, 0)]
        if weight_texts:
            name, earlier = self.weight or "weight", int(bool(group_names))
            arguments["weight"] = [add_further_column(data, features, weight_texts, name, earlier)]
        model = Model.fit(data, words, arguments, effective_n_jobs(self.n_jobs or None), None)
        if sets is not None:
            codes = sets.codes()
            classes = pd.Index([codes.get(name, name) for name in model.classes()]).to_numpy()
        self._adopt(model, classes, members)
        self.n_features_in_ = width_of(X)
        self._columns = list(X.columns) if isinstance(X, pd.DataFrame) else None
        self.__dict__.pop("feature_names_in_", None)
        if self._columns and all(isinstance(name, str) for name in self._columns):
            self.feature_names_in_ = np.array(self._columns, dtype=object)
        warn_of([notice for notice in model.notices() if not notice.is_plain_note], stacklevel=3)
        return self

    def predict(self, X: Any) -> Array:
        """The prevalence of each of `classes_` among the items of `X`."""
        return np.array(self._estimate(X, intervals=False).estimate)

    quantify = predict

    def classify(self, X: Any) -> Array:
        """A row of numbers for each item. Any choice of these rows is a sample for `aggregate`."""
        rows = self._classify(X)
        return np.frombuffer(rows.values()).reshape(-1, rows.width)

    def aggregate(self, rows: Any) -> Array:
        """The prevalences among items that `classify` has seen, as `predict` would give them."""
        self._require_fit()
        matrix = np.ascontiguousarray(rows, dtype=float)
        sample = Classified(matrix.shape[-1], matrix.ravel())
        return np.array(warned_of(self.model_.aggregate(sample, False), stacklevel=3).estimate)

    def classifier_fit_predict(self, X: Any, y: Any) -> tuple[Any, Any]:
        """For QuaPy's grid search, which hands this on to `aggregation_fit`, where all is done."""
        return X, y

    def aggregation_fit(self, X: Any, y: Any) -> Self:
        return self.fit(X, y)

    def predict_interval(self, X: Any) -> pd.DataFrame:
        """A row for each class, with its `estimate`, and `low` and `high` of a 95% interval."""
        shares = self._estimate(X, intervals=True)
        columns = {"estimate": shares.estimate, "low": shares.low, "high": shares.high}
        return pd.DataFrame(columns, index=pd.Index(self.classes_, name="class"))

    def estimate(
        self,
        X: Any,
        *,
        report: str | os.PathLike[str] | None = None,
        **questions: Unpack[Questions],
    ) -> pd.DataFrame:
        """The `estimate`, `low` and `high` of each `sample` and `class`, as in `ordq estimate`.

        Parameters
        ----------
        report
            The path of an HTML page to write.
        **questions
            The keywords that `ordq.Questions` describes, such as `by`, `gold` and `mean`.
        """
        X = as_items(X)
        about, asked = self._questions(X, questions)
        answers = self._answer(X, about, asked, report=report is not None)
        if report is not None:
            Path(report).write_text(answers.report(), encoding="utf-8")
        return answer_frame(answers, answers.estimates(), self.classes_)

    def draws(self, X: Any, count: int, **questions: Unpack[Questions]) -> pd.DataFrame:
        """Joint draws of what `estimate` gives: a `share` by `sample`, `draw` and `class`."""
        X = as_items(X)
        about, asked = self._questions(X, questions)
        answers = self._answer(X, about, asked | arguments_of({"draws": count}), report=False)
        return answer_frame(answers, answers.draws(), self.classes_)

    def item_probabilities(self, X: Any, **questions: Unpack[Questions]) -> pd.DataFrame:
        """Each item's `row` from 1, its `sample`, and its probability of each of `classes_`.

        Their mean over a sample is what `estimate` gives, and an item with a gold label has that.
        """
        X = as_items(X)
        about, asked = self._questions(X, questions)
        frame = frame_of(self._answer(X, about, asked, report=False, items=True).items())
        classes = [
            f"class_{own}" if own in ("row", "sample") else own for own in self.classes_.tolist()
        ]
        frame = frame.set_axis(["row", "sample", *classes], axis="columns")
        return frame.set_axis(X.index) if isinstance(X, pd.DataFrame) else frame

    def pick(self, X: Any, **options: Unpack[PickOptions]) -> pd.DataFrame:
        """The items that are worth labelling, shuffled, as `ordq pick` chooses them.

        The frame has the columns `row` from 1, `probability`, an empty `gold`, and those of `X`.
        Fill in `gold`, and give the frame to `estimate` as `gold_file`. Its `attrs` hold the
        `width` to expect, and the `random_width` from as many random items.
        """
        X = as_items(X)
        outputs = self._outputs(X)
        picked = picked_rows(self.model_, outputs, bool(self.classifiers_), X, options)
        warn_of(picked.notices, stacklevel=3)
        return picked_frame(picked, X)

    def diagnose(self, X: Any) -> Diagnosis:
        """The drift of `X`, and with `bayes` the sources of its intervals' width."""
        shares = self._estimate(X, intervals=False)
        sources = ("sample_size", "labelled_set", "drift", "missing_information")
        uncertainty = dict(zip(sources, shares.uncertainty, strict=False))
        return Diagnosis(shares.drift, dict(shares.moved), uncertainty)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes a model for `ordq estimate`.

        A scikit-learn classifier is not part of it. Such a model reads that classifier's output:
        a column `p_CLASS` for each class, or else the column `prediction`.
        """
        self._require_fit()
        self.model_.save(os.fspath(path))

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """Reads a model of `ordq fit` or of `save`. Its `classes_` are texts."""
        model = Model.load(os.fspath(path))
        quantifier = cls()
        quantifier._adopt(model, None, [])
        return quantifier

    def _fit_on_gold(
        self, frame: pd.DataFrame, scores: list[str], questions: dict[str, Any]
    ) -> Self:
        """For `ordq.estimate`. The library finds the gold rows, and weights them."""
        if self._is_foreign():
            raise ValueError("here `classifier` is a name, such as `lr` or `module:Class`")
        X, columns = select_columns(frame, scores), NamedColumns(frame)
        arguments, data = self._arguments(), data_of(X)
        if not arguments.get("posteriors") and not arguments.get("predictions"):
            arguments["categorical"] = list(categorical_columns(X))
        _, asked = questions_of(frame, {"gold_file": questions.get("gold_file")})
        for role, given in (questions | {"group": self.group}).items():
            if role in ("weight", "gold_probability", "group") and given is not None:
                values = [cell(value) for value in columns.values(given, role)]
                (arguments if role == "group" else asked)[role] = [
                    add_further_column(data, X, values, role, 0)
                ]
        labels: list[str] = []
        if (gold := questions.get("gold")) is not None:
            asked["gold"], typed = ["gold"], columns.values(gold, "gold")
            labels = ["" if pd.isna(own) else word(own) for own in typed.tolist()]
        else:
            files = questions["gold_file"]
            frames = files if isinstance(files, list | tuple) else [files]
            typed = pd.Series(
                [v for own in frames if isinstance(own, pd.DataFrame) for v in own.get("gold", [])]
            )
        model = Model.fit(data, labels, arguments, effective_n_jobs(self.n_jobs or None), asked)
        listed = [] if self.classes is None else list(self.classes)
        given = {
            word(own): own for own in [*typed.dropna().drop_duplicates().convert_dtypes(), *listed]
        }
        classes = [given.get(name, name) for name in model.classes()]
        self._adopt(model, np.array(classes, dtype=object), [])
        self._columns = list(X.columns)
        warn_of([notice for notice in model.notices() if not notice.is_plain_note], stacklevel=4)
        return self

    def _require_fit(self) -> None:
        if not hasattr(self, "model_"):  # scikit-learn's check takes longer than many an estimate.
            check_is_fitted(self)

    def _is_foreign(self) -> bool:
        return not isinstance(self.classifier, str | None)

    def _adopt(self, model: Model, classes: Array | None, members: list[Any]) -> None:
        self.model_, self.classifiers_ = model, members
        self.classes_ = np.array(model.classes(), dtype=object) if classes is None else classes
        self.description_ = model.description()
        register_with_quapy(type(self))

    def _arguments(self) -> Arguments:
        """The parameters as the library takes them, before the data add to them."""
        given = {option.name: getattr(self, option.name) for option in fit_options()}
        params = dict(self._params)
        if self._is_foreign():
            del given["classifier"]
            params.pop("folds", None)
        given["param"] = [f"{key}={value}" for key, value in params.items()]
        given["seed"] = self.random_state
        if not isinstance(self.random_state, numbers.Integral):
            given["seed"] = check_random_state(self.random_state).randint(2**31)
        if self.classes is not None:
            given["classes"] = [word(label) for label in np.asarray(self.classes).tolist()]
        return arguments_of(given)

    def _list_classes(self, y: Any, arguments: Arguments) -> Array:
        classes, ordered, are_found = classes_of(y, self.classes)
        names = [word(label) for label in classes.tolist()]
        arguments["classes"] = names
        arguments.setdefault("ordered", [ordered])
        if are_found:
            are_grades = ordered and self.ordered is not False
            warn_of(check_found_classes(names, are_grades, len(y)), stacklevel=4)
        return classes

    def _list_codes(self, sets: LabelSets, arguments: Arguments) -> list[str]:
        """Each item's codes as one text."""
        if self._is_foreign():
            raise ValueError(
                "with several labels for an item, `classifier` is a name, such as `lr` or "
                "`module:Class`; or give a column of `posteriors` for each label"
            )
        (separator,) = arguments.setdefault("multi_label", [sets.free_separator()])
        if sets.columns is not None:
            arguments.setdefault("classes", list(sets.codes()))
        return sets.texts(separator)

    def _questions(self, X: Any, questions: Questions) -> tuple[Data, Arguments]:
        self._require_fit()
        asked = dict(questions)
        if (separator := self.model_.code_separator()) and asked.get("gold") is not None:
            asked["gold"] = gold_texts(X, asked["gold"], self.model_.classes(), separator)
        return questions_of(X, asked)

    def _as_fitted(self, X: Any) -> Any:
        """`X` with the columns of `fit`, in their order."""
        if isinstance(X, pd.DataFrame):
            columns = getattr(self, "_columns", None)
            if not hasattr(self, "_columns") and not is_numbered(X):  # The model was loaded.
                columns = self.model_.columns()
            return select_columns(X, columns) if columns else X
        # Only here is the width of a sparse matrix known.
        if (width := getattr(self, "n_features_in_", None)) not in (None, width_of(X)):
            raise ValueError(f"X has {width_of(X)} columns, and that of `fit` had {width}")
        return X

    def _outputs(self, X: Any) -> list[Data]:
        """The items, or the output of each fit of a scikit-learn classifier."""
        self._require_fit()
        X = self._as_fitted(as_items(X))
        classes = self.model_.classes()
        outputs = [output_of(member, X, classes) for member in self.classifiers_]
        return [data_of(output) for output in outputs or [X]]

    def _classify(self, X: Any) -> Classified:
        outputs = self._outputs(X)
        if self.classifiers_:
            return self.model_.classify_from_members(outputs)
        return self.model_.classify(outputs[0])

    def _answer(
        self, X: Any, about: Data, asked: Arguments, report: bool, items: bool = False
    ) -> Answers:
        outputs = self._outputs(X)
        answers = answer(self.model_, outputs, bool(self.classifiers_), about, asked, report, items)
        warn_of(answers.notices + answers.warnings(), stacklevel=4)
        return answers

    def _estimate(self, X: Any, intervals: bool) -> Shares:
        self._require_fit()
        if self.classifiers_:
            shares = self.model_.aggregate(self._classify(X), intervals)
        else:
            shares = self.model_.estimate(data_of(self._as_fitted(as_items(X))), intervals)
        return warned_of(shares, stacklevel=4)


def warned_of(shares: Shares, stacklevel: int) -> Shares:
    for warning in shares.warnings:
        warnings.warn(f"the sample: {warning}", QuantifierWarning, stacklevel=stacklevel)
    return shares


def warn_of(notices: list[Notice], stacklevel: int) -> None:
    for notice in notices:
        warnings.warn(notice.text, QuantifierWarning, stacklevel=stacklevel)

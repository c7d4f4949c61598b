"""A quantifier with scikit-learn's interface."""

import numbers
import os
import sys
import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from joblib import effective_n_jobs
from sklearn.base import BaseEstimator
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from ordq._core import (
    Answers,
    Classified,
    Data,
    Model,
    Options,
    Questions,
    Shares,
    answer,
    folds_of,
    takes_sparse,
)
from ordq._data import (
    Array,
    add_further_column,
    are_like_measurements,
    as_items,
    categorical_columns,
    classes_of,
    data_of,
    is_texts,
    take_column,
    width_of,
    word,
)
from ordq._foreign import cross_fit, fold_count, output_of
from ordq._questions import Asked, answer_frame


class QuantifierWarning(UserWarning):
    """A reason not to trust an estimate."""


@dataclass(frozen=True)
class Diagnosis:
    """What `bayes` says of a sample besides its shares.

    Attributes
    ----------
    drift
        How far the sample lies from every mix of the classes, in standard deviations; None if that
        cannot be measured.
    moved
        Where the drift is large, the features that moved most, in standard deviations.
    uncertainty
        The parts of the variance due to `sample_size`, `labelled_set` and `drift`.
    """

    drift: float | None
    moved: dict[str, float]
    uncertainty: dict[str, float]


class Quantifier(BaseEstimator):  # type: ignore[misc]
    """Estimates the class prevalences of a sample, after learning from labelled items.

    Parameters
    ----------
    method
        The quantification method, as a name from `ordq methods`, or None for `bayes` with
        `shift="auto"`.
    classifier
        The name of a built-in classifier, any scikit-learn classifier, or None to leave the choice
        to ordq.
    shift
        How samples differ from the labelled set: "auto", "prior" or "none", as for `ordq fit`.
    classes
        The labels in their order. Numbers and ordered categories have one without it.
    cuts
        Thresholds that make ordered classes of a numeric `y`, in place of `classes`.
    ordered
        False if the order of the classes means nothing.
    text
        The column of a data frame that holds text. A sequence of texts needs no name.
    encoder
        A pretrained model that embeds the text, by its name on the Hugging Face hub or its folder.
        It needs the extra `ordq[text]`.
    group
        The column of a data frame that says which items belong together, as `--group` does.
    weight
        The column of a data frame that holds survey weights.
    predictions
        The column or columns of a data frame that hold other models' labels, in any words. They are
        then the only features.
    standardize
        Whether ordq's own classifiers get numbers of mean 0 and variance 1.
    random_state
        The seed of the folds and of ordq's own classifiers.
    n_jobs
        The number of threads that fit: -1 for all, and -2 for all but one, as in scikit-learn.
    **params
        Hyperparameters of the method or of ordq's own classifier, such as `tau=0.01` or `C=10`.
        With a scikit-learn classifier, `folds` is the number of cross-validation folds, 5 by
        default.

    Attributes
    ----------
    classes_
        The classes, in the order of the estimates.
    feature_names_in_
        The columns, if `fit` got a data frame with names.
    description_
        The method and the classifier that were fitted.
    """

    def __init__(
        self,
        method: str | None = "o-pacc",
        classifier: Any = "lr",
        *,
        shift: str | None = None,
        classes: Any = None,
        cuts: Any = None,
        ordered: bool | None = None,
        text: str | None = None,
        encoder: str | os.PathLike[str] | None = None,
        group: str | None = None,
        weight: str | None = None,
        predictions: str | list[str] | None = None,
        standardize: bool = True,
        random_state: Any = 1,
        n_jobs: int | None = None,
        **params: bool | float | str,
    ) -> None:
        self.method = method
        self.classifier = classifier
        self.shift = shift
        self.classes = classes
        self.cuts = cuts
        self.ordered = ordered
        self.text = text
        self.encoder = encoder
        self.group = group
        self.weight = weight
        self.predictions = predictions
        self.standardize = standardize
        self.random_state = random_state
        self.n_jobs = n_jobs
        self._params = params
        register_with_quapy()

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
            own.sparse = takes_sparse(self._options())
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
        """
        X, group_names = take_column(as_items(X), self.group, groups, "group")
        X, weight_texts = take_column(X, self.weight, weights, "weight")
        X = self._only_predictions(X)
        labels = np.asarray(y)
        if labels.ndim != 1 or pd.isna(labels).any():
            raise ValueError("y must hold one label for each item, and none may be missing")
        words = [word(label) for label in labels.tolist()]
        options = self._options()
        classes = None
        if self.cuts is None or self.classes is not None:
            classes, ordered = classes_of(y, self.classes)
            options.classes = [word(label) for label in classes.tolist()]
            options.ordered = ordered if self.ordered is None else self.ordered
            if self.classes is None and options.ordered and are_like_measurements(classes):
                warnings.warn(
                    f"each of the {len(classes)} different numbers in y is a class; if it is a "
                    "measurement, make classes of it with `cuts`",
                    QuantifierWarning,
                    stacklevel=2,
                )
        options.encoder = os.fspath(self.encoder or "")
        members: list[Any] = []
        if self._is_foreign():
            folds = folds_of(words, group_names, options, fold_count(self._params))
            members, features = cross_fit(self.classifier, X, folds, weight_texts, self.n_jobs)
            options.posteriors = hasattr(members[0], "predict_proba")
            options.predictions = not options.posteriors
        elif self.predictions is not None:
            features, options.predictions = X, True
        else:
            features = X
            options.text = self.text or ("1" if is_texts(X) else "")
            options.categorical = categorical_columns(X)
        data = data_of(features)
        if group_names:
            options.group = add_further_column(
                data, features, group_names, self.group or "group", 0
            )
        if weight_texts:
            name, earlier = self.weight or "weight", int(bool(group_names))
            options.weight = add_further_column(data, features, weight_texts, name, earlier)
        model = Model.fit(data, words, options)
        self._adopt(model, classes, members)
        self.n_features_in_ = width_of(X)
        self._columns = list(X.columns) if isinstance(X, pd.DataFrame) else None
        self.__dict__.pop("feature_names_in_", None)
        if self._columns and all(isinstance(name, str) for name in self._columns):
            self.feature_names_in_ = np.array(self._columns, dtype=object)
        for notice in model.notices():
            if not notice.is_plain_note:
                warnings.warn(notice.text, QuantifierWarning, stacklevel=2)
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
        check_is_fitted(self)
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
        self, X: Any, *, report: str | os.PathLike[str] | None = None, **questions: Any
    ) -> pd.DataFrame:
        """The `estimate`, `low` and `high` of each `sample` and `class`, as in `ordq estimate`.

        Parameters
        ----------
        by
            What divides the items into samples: a column of `X`, such as "product" or
            "created:month", a value for each item, or a list of those.
        date_order
            "dmy", "mdy" or "ymd", for dates that could be read in two ways.
        weight
            Survey weights, as a column of `X` or a value for each item.
        gold
            In the same form, the true labels of some random items, and missing values elsewhere.
        pooling
            "groups" or "time", to let the samples inform each other.
        mean
            Whether to add the mean of ordered classes.
        combine
            Sums of classes to add, such as `{"unhappy": [1, 2]}`.
        against
            A sample or "previous". The rows are then differences, and also have the columns
            `against` and `significant`.
        level
            The confidence level of the intervals, 0.95 by default.
        report
            The path of an HTML page to write.
        """
        X = as_items(X)
        about, asked = Asked(**questions).for_library(X)
        asked.report = report is not None
        answers = self._answer(X, about, asked)
        if report is not None:
            Path(report).write_text(answers.report(), encoding="utf-8")
        return answer_frame(answers, answers.estimates(), self.classes_)

    def draws(self, X: Any, count: int, **questions: Any) -> pd.DataFrame:
        """Joint draws of what `estimate` gives: a `share` by `sample`, `draw` and `class`."""
        if count < 1:
            raise ValueError(f"there cannot be {count} draws")
        X = as_items(X)
        about, asked = Asked(**questions).for_library(X)
        asked.draws = count
        answers = self._answer(X, about, asked)
        return answer_frame(answers, answers.draws(), self.classes_)

    def diagnose(self, X: Any) -> Diagnosis:
        """The drift of `X`, and the sources of its intervals' width. It needs `bayes`."""
        shares = self._estimate(X, intervals=False)
        if not shares.uncertainty:
            raise ValueError(f"{self.description_} measures no drift; fit with `method=None`")
        sources = ("sample_size", "labelled_set", "drift")
        uncertainty = dict(zip(sources, shares.uncertainty, strict=True))
        return Diagnosis(shares.drift, dict(shares.moved), uncertainty)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes a model for `ordq estimate`.

        A scikit-learn classifier is not part of it. Such a model reads that classifier's output:
        a column `p_CLASS` for each class, or else the column `prediction`.
        """
        check_is_fitted(self)
        self.model_.save(os.fspath(path))

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """Reads a model of `ordq fit` or of `save`. Its `classes_` are texts."""
        model = Model.load(os.fspath(path))
        quantifier = cls(method=None, classifier=None)
        quantifier._adopt(model, None, [])
        return quantifier

    def _is_foreign(self) -> bool:
        return not isinstance(self.classifier, str | None)

    def _adopt(self, model: Model, classes: Array | None, members: list[Any]) -> None:
        self.model_, self.classifiers_ = model, members
        self.classes_ = np.array(model.classes(), dtype=object) if classes is None else classes
        self.description_ = model.description()
        register_with_quapy()

    def _only_predictions(self, X: Any) -> Any:
        if self.predictions is None:
            return X
        names = [self.predictions] if isinstance(self.predictions, str) else list(self.predictions)
        if missing := [name for name in names if name not in getattr(X, "columns", [])]:
            raise ValueError(f"X has no column `{missing[0]}`; `predictions` needs a data frame")
        return X[names]

    def _options(self) -> Options:
        options = Options()
        options.method = self.method or ""
        options.shift = self.shift or ""
        # `lr` is every method's default, and a method without a classifier would refuse the name.
        usual = self.classifier == "lr" and options.method.lower() not in ("", "bayes")
        options.classifier = "" if usual or self._is_foreign() else self.classifier or ""
        options.params = [
            f"{key}={str(value).lower()}"
            for key, value in self._params.items()
            if key != "folds" or not self._is_foreign()
        ]
        options.cuts = [] if self.cuts is None else list(self.cuts)
        options.ordered = self.ordered
        options.standardize = self.standardize
        given = isinstance(self.random_state, numbers.Integral)
        options.seed = (
            int(self.random_state)
            if given
            else check_random_state(self.random_state).randint(2**31)
        )
        options.threads = effective_n_jobs(self.n_jobs or None)
        return options

    def _as_fitted(self, X: Any) -> Any:
        """`X` with the columns of `fit`, in their order."""
        width = getattr(self, "n_features_in_", None)
        if not isinstance(X, pd.DataFrame) and width not in (None, width_of(X)):
            raise ValueError(f"X has {width_of(X)} columns, and that of `fit` had {width}")
        columns = getattr(self, "_columns", None)
        if isinstance(X, pd.DataFrame) and columns is not None:
            if missing := [name for name in columns if name not in X.columns]:
                raise ValueError(f"the data lack the column `{missing[0]}`")
            X = X[columns]
        return X

    def _outputs(self, X: Any) -> list[Data]:
        """The items, or the output of each fit of a scikit-learn classifier."""
        check_is_fitted(self)
        X = self._as_fitted(as_items(X))
        classes = self.model_.classes()
        outputs = [output_of(member, X, classes) for member in self.classifiers_]
        return [data_of(output) for output in outputs or [X]]

    def _classify(self, X: Any) -> Classified:
        outputs = self._outputs(X)
        if self.classifiers_:
            return self.model_.classify_from_members(outputs)
        return self.model_.classify(outputs[0])

    def _answer(self, X: Any, about: Data, questions: Questions) -> Answers:
        outputs = self._outputs(X)
        answers = answer(self.model_, outputs, bool(self.classifiers_), about, questions)
        for notice in answers.notices + answers.warnings():
            warnings.warn(notice.text, QuantifierWarning, stacklevel=3)
        return answers

    def _estimate(self, X: Any, intervals: bool) -> Shares:
        check_is_fitted(self)
        if self.classifiers_:
            shares = self.model_.aggregate(self._classify(X), intervals)
        else:
            shares = self.model_.estimate(data_of(self._as_fitted(as_items(X))), intervals)
        return warned_of(shares, stacklevel=4)


def warned_of(shares: Shares, stacklevel: int) -> Shares:
    for warning in shares.warnings:
        warnings.warn(f"the sample: {warning}", QuantifierWarning, stacklevel=stacklevel)
    return shares


def register_with_quapy() -> None:
    """QuaPy classifies a pool once only for its own kind of quantifier. This never imports it."""
    if module := sys.modules.get("quapy.method.aggregative"):
        module.AggregativeQuantifier.register(Quantifier)

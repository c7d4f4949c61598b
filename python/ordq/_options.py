# scripts/python_options.py generates this file from the tables of options in src/. Edit those.
"""The parameters of a quantifier, and the questions that it answers."""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, TypedDict

from sklearn.base import BaseEstimator

from ordq._foreign import register_with_quapy


class FitOptions(BaseEstimator):  # type: ignore[misc]
    def __init__(
        self,
        method: str | None = None,
        classifier: Any = None,
        *,
        multi_label: str | None = None,
        cuts: Any = None,
        classes: Any = None,
        ordered: bool | None = None,
        group: str | None = None,
        standardize: bool = True,
        text: str | None = None,
        tokens: Literal["plain", "unicode"] | None = None,
        encoder: str | os.PathLike[str] | None = None,
        tfidf: bool | None = None,
        shift: Literal["auto", "prior", "none"] | None = None,
        posteriors: str | Sequence[str] | None = None,
        predictions: str | Sequence[str] | None = None,
        weight: str | None = None,
        random_state: Any = 1,
        n_jobs: int | None = None,
        **params: Any,
    ) -> None:
        """Takes the options of `ordq fit`. A column is one of a data frame, by its name.

        Parameters
        ----------
        method
            The quantification method, by its name in `ordq methods` (default: `bayes`, on the best
            of a few classifiers).
        classifier
            Any scikit-learn classifier, or a name that `ordq fit --classifier` takes (default:
            `bayes` chooses one, and other methods take `lr`).
        multi_label
            The label lists any number of codes, divided by this; each gets its own share.
        cuts
            Ascending borders that divide a numeric label into ordered classes. A value on a border
            goes to the class above.
        classes
            The labels in their order. Numbers and ordered categories have one without it.
        ordered
            False if the order of the classes means nothing.
        group
            A column of real samples, such as topics or days; each stays in one fold, and they
            calibrate the intervals.
        standardize
            Gives numeric features mean 0 and variance 1 over the training rows. This changes what a
            classifier's `C` means.
        text
            The column of a data frame that holds text. A sequence of texts needs no name.
        tokens
            How texts are divided into words. `plain` takes runs of letters, and `unicode` finds
            words in any script, and emoji (default: `unicode`, but `plain` in a job).
        encoder
            A pretrained model that embeds the text: a name on the Hugging Face hub, perhaps with
            @REVISION, or a folder.
        tfidf
            Whether the TF-IDF features of the words stand beside the encoder's embedding (default:
            a fit tries both, and a job has them).
        shift
            How new samples differ: with `auto` in the prevalences and in the features of each
            class, with `prior` in the prevalences only, and with `none` by chance only (default:
            `auto`, but `prior` with a named method).
        posteriors
            Columns of another model's held-out probabilities, in place of features.
        predictions
            Columns of other models' held-out labels, in any words, in place of features.
        weight
            A column of survey weights.
        random_state
            The seed of the folds and of ordq's own classifiers.
        n_jobs
            The number of threads that fit: -1 for all, and -2 for all but one, as in scikit-learn.
        **params
            Hyperparameters of a named method or classifier, such as `tau=0.01` or `C=10`. With a
            scikit-learn classifier, `folds` is the number of cross-validation folds, 5 by default.
        """
        self.method = method
        self.classifier = classifier
        self.multi_label = multi_label
        self.cuts = cuts
        self.classes = classes
        self.ordered = ordered
        self.group = group
        self.standardize = standardize
        self.text = text
        self.tokens = tokens
        self.encoder = encoder
        self.tfidf = tfidf
        self.shift = shift
        self.posteriors = posteriors
        self.predictions = predictions
        self.weight = weight
        self.random_state = random_state
        self.n_jobs = n_jobs
        self._params = params
        register_with_quapy(type(self))


class Questions(TypedDict, total=False):
    """The keywords of `Quantifier.estimate` and `Quantifier.draws`, as in `ordq estimate`.

    A column is the name of one in `X`, or else a value for each item.

    Attributes
    ----------
    by
        A sample for each value of this column, or for each combination of several. `COL:day`,
        `:week`, `:month`, `:quarter` or `:year` groups dates.
    time
        The columns that order a series, coarsest first, such as year and month. They also divide
        the rows into samples (default: a column of dates that divides the samples).
    date_order
        How to read dates such as 01/02/2024, or numbers that are a spreadsheet's serial days or
        Unix times (default: detected).
    weight
        A column of survey weights.
    strata
        A column with the survey's strata.
    cluster
        A column whose equal values mark rows that were sampled together, such as a household's
        members or the answers to one prompt.
    gold
        A column with the true labels of some random rows, and missing values elsewhere.
    gold_probability
        A column with each gold row's chance to have been chosen (default: equal chances within each
        sample).
    gold_file
        A pick with its column `gold` filled in, as a frame or a path; or a list of them, the
        earliest round first.
    pooling
        Whether the samples inform each other, as groups or as a series in time (default: `none`
        without gold labels; with them, `time` if the time is known, and otherwise `groups`).
    target
        What the intervals are for: these very rows, or the population from which they were drawn
        (default: `population` with a weight, strata or clusters, and otherwise `rows`).
    mean
        Add the mean of the ordered classes, or of the numbers that were cut into them.
    combine
        Sums of classes to add, such as `{"unhappy": [1, 2]}`.
    against
        Give differences from this sample, or with `previous` from the one before.
    ranks
        Add each sample's rank with an interval: by the mean and any combined classes, or else by
        each class.
    level
        The level of the intervals, such as 0.9 for 90% (default: 0.95).
    """

    by: Any
    time: Any
    date_order: Literal["dmy", "mdy", "ymd", "excel", "unix"] | None
    weight: Any
    strata: Any
    cluster: Any
    gold: Any
    gold_probability: Any
    gold_file: Any
    pooling: Literal["none", "groups", "time"] | None
    target: Literal["rows", "population"] | None
    mean: bool
    combine: Mapping[str, Iterable[Any]] | None
    against: Any
    ranks: bool
    level: float | None


class PickOptions(TypedDict, total=False):
    """The keywords of `ordq.pick` and `Quantifier.pick`, as in `ordq pick`.

    Attributes
    ----------
    rows
        How many rows to pick.
    width
        Pick as many rows as 95% intervals of this width should need, such as 0.05 for five points.
    class_name
        Aim at the share of this class (default: all classes).
    by
        Aim at each value of this column, or each combination of several, as a sample of `estimate`.
    date_order
        How to read dates such as 01/02/2024, or numbers that are a spreadsheet's serial days or
        Unix times (default: detected).
    weight
        A column of survey weights.
    gold_file
        A pick with its column `gold` filled in, as a frame or a path; or a list of them, the
        earliest round first.
    posteriors
        Without a model: columns of class probabilities.
    predictions
        Without a model: columns of other models' labels, in any words.
    seed
        The source of the random choice (default: 1).
    """

    rows: int
    width: float | None
    class_name: Any
    by: Any
    date_order: Literal["dmy", "mdy", "ymd", "excel", "unix"] | None
    weight: Any
    gold_file: Any
    posteriors: Any
    predictions: Any
    seed: int

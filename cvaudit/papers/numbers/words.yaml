# The words by which the checks of numbers understand a paper. Each entry is a list of regular expressions, of which
# any may match. They match whole words in any letter case; (?-i:OR) keeps the case of an abbreviation.

# Where two names start at one place, the longer is taken.
measures:
  auc:
    - 'm?AUCs?|m?AU-?ROCs?|ROC[- ]AUC|AUC[- ]ROC|ROC areas?|C[- ]statistics?'
    - 'areas? under (the )?(receiver[- ]operat\w+( characteristics?)? |ROC )?(\(ROC\) )?curves?'
  c_index: ['C[- ]ind(ex|ices|exes)', 'concordance (index|statistic)', "(Harrell|Uno)['’]s C(-index|-statistic)?"]
  average_precision: ['m?AU-?PRC?s?', 'PR[- ]AUC', 'average precision', 'area under the precision.recall curve']
  brier: ['Brier( scores?)?']
  scaled_brier: ['scaled Brier( score)?', '(?-i:IPA)', 'index of prediction accuracy', 'Brier skill score']
  slope: ['(calibration )?slopes?']
  intercept: ['calibration intercepts?', 'calibration.in.the.large', '(?-i:CITL)']
  observed_expected: ['(?-i:O ?[/:÷] ?E)( ratio)?', 'observed.{1,4}expected( ratio)?']
  ici: ['(?-i:ICI)', 'integrated calibration index']
  e50: ['E50', 'median calibration error']
  e90: ['E90']
  net_benefit: ['net benefits?']
  sensitivity: ['sensitivit(y|ies)(?! analys)', 'recall', 'sens?', '(?-i:TPR)', 'true.positive rate']
  specificity: ['specif\w*t(y|ies)', 'spec?', '(?-i:TNR|Sp)', 'true.negative rate']
  ppv: ['PPVs?', 'positive predictive values?', 'precision(?!.recall)']
  npv: ['NPVs?', 'negative predictive values?']
  accuracy: ['accurac(y|ies)', '(?-i:ACC|Acc)']
  balanced_accuracy: ['balanced accuracy']
  f1: ['F-?[1₁]([- ]scores?)?', 'F[- ](score|measure)']
  youden: ["Youden(['’]s)?( index| J)?"]
  lr_positive: ['LR ?\+', '\+ ?LR', 'PLR', 'positive likelihood ratio']
  lr_negative: ['LR ?[-−–]', '[-−–]LR', 'NLR(?= ?\(95)', 'negative likelihood ratio']
  prevalence: ['prevalence', 'event rate']
  tp: ['(?-i:TP)', 'true.positives?']
  fp: ['(?-i:FP)', 'false.positives?(?! rate)']
  fn: ['(?-i:FN)', 'false.negatives?(?! rate)']
  tn: ['(?-i:TN)', 'true.negatives?']
  ratio: ['(?-i:(a|c|s|w|cs|S|A)?(OR|HR|RR)s?|IRR)', '(odds|hazards?|risk|rate) ratios?', 'relative risks?', 'exp ?\((B|β|coef)\)']
  coefficient: ['β', 'beta', '(?<![a-z]{5} )(?-i:B)(?=$| ?[=(])', 'unstandardi[sz]ed B', 'coef(ficients?)?', 'log.(odds|hazard)( ratio)?']

# Other ways to print a sign, each with the usual one. These keep their letter case.
notation:
  # Several publishers' fonts store a sign under the code of another letter.
  ' ?¼ ?(?=[-−–.\d])': ' = '
  '(?<![A-Za-z])([NnPp]) \[ ?(?=\d[\d,.]*(?:$|[);,]| [a-z]))(?![^()\[]*\])': '\1 = '
  '(?<![A-Za-z])([NnPp]) ?5 (?=\.?\d)': '\1 = '
  '(\d\.\d+%?)e(?=\d+\.\d)': '\1–'
  '(?<=\d) ?¡ ?(?=\d)': ' ± '
  '(?<=\d) ?£ ?(?=10⁻)': ' × '
  '(?<![A-Za-z])b(?=0?\.0\d)': '<'
  '(^|\b[Pp] ?),(?=0?\.0\d)': '\1<'
  '\b[Nn]-(?=\d[\d,]+\)?$)': 'n = '
  '(?<=\d)∙(?=\d)': '·'
  '^[-–] (?=\d+\.\d+ ?[(\[])': '−'
  '\bC\. ?I\b\.?': 'CI'
  '\b(?:CI|IC) ?[(\[]?(9\d) ?%[)\]]?': '\1% CI'
  '(?<=\d) ?per ?cent\b': '%'
  '\+/[-−–]': '±'
  '[⩽≦]': '≤'
  '[⩾≧]': '≥'
  '(?<=[=<>≤≥])( ?0),(?=\d)': '\1.'
  '(?:\(([Nn])\)|\bNo\.) ?= ?(?=\d)': 'n = '
  '([(\[]) (?=\d)': '\1'
  '(?<=[\d%]) (?=[)\]])': ''
  # An interval on the second line of its estimate's cell.
  '^([−-]?\d[\d.]*%?) ([−-]?\d[\d.]*%?(?: to |–)[−-]?\d[\d.]*%?)$': '\1 (\2)'

number_words: {one: 1, two: 2, three: 3, four: 4, five: 5, six: 6, seven: 7, eight: 8, nine: 9, ten: 10, eleven: 11, twelve: 12,
               thirteen: 13, fourteen: 14, fifteen: 15, sixteen: 16, seventeen: 17, eighteen: 18, nineteen: 19, twenty: 20,
               thirty: 30, forty: 40, fifty: 50, sixty: 60, seventy: 70, eighty: 80, ninety: 90, hundred: 100, thousand: 1000}

# Words by which a sentence names what a table calls otherwise. These are plain words, and not patterns.
synonyms:
  mortality: [death, deaths, died, dead, deceased, decedents, lethality, fatality]
  survivors: [alive]
  male: [men, boys]
  female: [women, girls]
  sex: [gender]
  age: [aged]
  mean: [average]
  stay: [los]
  auc: [auroc, aurocs]
  training: [development, derivation]

cues:
  # Words that do not tell one result from another.
  empty: ['an?|the|of|in|on|at|to|by|for|from|with|and|or|as|is|are|was|were|be|been|had|ha(s|ve)|that|th(is|ese|ose)|which|who|than',
          'vs|versus|respectively|CI|SD|IQR|n|p|we|our|its?|their|there|all|total|values?|levels?|scores?|table|fig(ure)?',
          '(year|month|week|day|hour)s?']
  decrease: ['reduc\w+', 'decreas\w+', 'declin\w+', lower, fewer, less, fell, 'loss(es)?']
  test_statistic: ['(?-i:[tzF]) ?(\([\d., ]+\)|[\d,]+)?', 'χ[2²]?', Wald]
  # In these papers an AUC is an amount of a substance, and has no upper bound.
  other_areas: ['C ?max', 'pharmacokinetics?', 'concentration.time', 'incremental area']
  standard_error: ['(?-i:SEM?|S\. ?E)', 'standard errors?', 'std\.? ?err(or)?']
  statistic_column: ['Wald', 'z', 't', 'χ[2²]', 'chi.squared?']
  estimate_column: ['estimates?']
  measured: ['age', 'years?', 'days?', 'hours?', 'kg', 'cm', 'mm ?Hg', 'scores?', '[a-zµμ]+/[a-z]+']
  outcome_group: ['non-?\w*', 'no', without, 'deaths?', dead, died, deceased, 'cases', 'positive', 'malignant']
  resampled: ['cross.validat\w+', 'SMOTE', '(over|under).?sampl\w+']
  balanced: ['(im|un|re)?balanc\w+', 'SMOTE', '(over|under|up|down).?sampl\w+', matched]
  cut_off_column: ['cut.?(offs?|points?)', 'thresholds?']
  points_column: ['((risk|assigned|score) )?(points?|scores?)( assigned)?']
  supplement: ['supplement\w*', appendix, 'additional files?', 'supporting information', 'online']
  beside_another: [against, than, beside, 'vs\.?', versus, 'compar\w+', unlike, from, 'similar\w*', primary, main, full]
  two_groups: ['groups?', 'arms?', 'controls?', 'vs\.?', versus, 'compared (with|to)']
  crude: ['(uni|bi)-?varia(te|ble)', unadjusted, crude]
  adjusted: ['multi-?varia(te|ble)', '(?<!non-)adjust(ed|ing|ment)', 'independent(ly)?', '(?-i:a[OH]R)']
  median: ['medians?']
  bootstrap: ['bootstrap\w*', replicates]
  interval: ['intervals?', '(?-i:CIs?)', 'percentiles?']
  versus: ['v/?s\.?', versus, 'compared (with|to)']
  confidence: ['(?-i:CIs?|CrI)', 'confidence (intervals?|limits?)']
  other_level: ['(80|90|97\.5|98|99(\.\d)?) ?% ?(CI|confidence)']
  lower_limit: ['lower', '2\.5 ?%', 'LCL']
  upper_limit: ['upper', '97\.5 ?%', 'UCL']
  p_column: ['p', 'p.{0,2}val(ue)?s?[a-d]?', '(?-i:P[a-d]$)', 'sig']
  beside_estimate: ['(?-i:SE|SD|SEM|S\.E\.?)', 'standard (error|deviation)', 'std\.? err(or)?', error, 'p.?values?', 'p', z, t, Wald]
  adjusted_p: ['Bonferroni', 'Holm', 'FDR', 'false discovery', 'interaction', 'trend', 'heterogeneity', 'non.?inferiority',
               equivalence]
  summary: ['means?', 'medians?', '(?-i:SD|IQR|SE|SEM)', 's\.d', 'Q1', 'range', 'standard deviation', 'average']
  mean: ['means?', average]
  range: ['(?<!quartile )range', 'min(imum)?']
  quartiles: ['medians?', 'IQR', 'Q1', 'interquartile', 'quartiles']
  percentages: ['\(%\)$']
  counted: ['(n|no\.?|number|count|frequency)( of \w+)?,? ?[(\[]%[)\]]', '\(n, ?%\)', 'n, ?%']
  percent_first: ['%,? ?[(\[](n|no\.?|number)[)\]]']
  size_row: ['n', 'total( n| number)?', 'all( patients| participants)?', 'overall', 'sample size',
             '(total )?((no\.?|number) of )?(patients|participants|subjects|cases)', '(no\.?|number) of (women|men|children)']
  total: ['total', 'all', 'overall', 'entire', 'whole']
  missing: ['missing', '^unknown', 'unavailable', 'not (recorded|available|known)', 'available (data|for|in)', 'denominators?',
            'weighted', 'imputed', 'with (available )?data', 'Kaplan.Meier estimates?']
  no_value: ['ref(erence|erent)?', 'not (estimable|applicable|reached)', hidden]
  continued: ['continued', 'cont']
  people: [patients, participants, subjects, individuals, people, persons, adults, children, infants, neonates, women, men,
           cases, controls, admissions, encounters, episodes, visits, stays, records, pregnancies, residents, samples,
           adolescents, youths, newborns, mothers, births, deliveries, respondents, students, recipients, donors, veterans,
           lesions, nodules, 'tumou?rs', eyes, knees, hips, procedures, operations, surgeries, examinations, scans]
  person: [patient, participant, subject, person, child, infant, woman, man]
  events: [events, deaths, died, cases]
  rate: [mortality, rate, incidence, prevalence, died, 'deaths?', outcome, developed, occurred]
  named_rate: [mortality, 'rates?', incidence, prevalence, proportion, frequency, sensitivity, specificity, PPV, NPV, accuracy,
               'predictive value', 'account(ed|ing) for', representing, 'correspond(ed|ing) to']
  # Such a rate is not a count over its denominator.
  not_crude: [cumulative, Kaplan, actuarial, 'estimat\w+', adjusted, 'standardi[sz]ed', predicted, expected, 'annual\w*', survival,
              '(person|patient).(year|month|day)s?', 'per (year|annum|100|1,?000)', '\d.year', 'assum\w+', respectively]
  # Such a percentage allows for those who were lost to follow-up, so it is not that of the counts beside it.
  over_time: [cumulative, Kaplan, actuarial, '(?-i:KM)', life.table]
  of_whom: ['(of|among) (whom|which|them)']
  clause_of: ['(^|(?<=[,;] )|(?<=and )|(?<=while )|(?<=whereas ))(of|among)( the)?']
  # Before a number and after it, these show that it counts people.
  group_of: ['(set|cohort|group|sample) of']
  counted_part: ['with(out)?', '(fe)?males', '(non-?)?survivors', '(in|to|for) (the )?(training|development|derivation|validation|test(ing)?)']
  completed: ['complet(ed|ing)', finished, attended, returned]
  level: ['yes', 'no', none, 'others?', low, high, total, stage, grade]
  divided: [divided, split, allocated, assigned, 'randomi[sz]ed', partitioned, '(categori[sz]ed|classified) into', comprising,
            comprised, 'consist(ed|ing) of', including, '(?<=patients )included',
            '(men|males) and [\d,]+ (women|females)', '(women|females) and [\d,]+ (men|males)', 'of (whom|which|these)']
  excluded: ['exclu(ded|ding|sions?)', 'remov(ed|ing)']
  included: [included, enrolled, 'analy[sz]ed', 'remain(ed|ing)', leaving, 'final(ly)?', eligible, comprised, 'consisted of']
  spelled: [one, two, three, four, five, six, seven, eight, nine, ten, eleven, twelve, '\w+teen', '(twen|thir|for|fif)ty']
  bound: ['all but', 'at (least|most)', '(more|less|fewer|better|worse) than', below, above]
  roughly: [about, around, approximately, nearly, almost, roughly, some, over, under, above, below, '(more|less|fewer) than',
            'at (least|most)', 'up to', '[<>≤≥~≈]']
  starting_from: [from]
  ranging_from: ['rang(e[ds]?|ing) from']
  predicted: ['predicted risks?']
  observed: ['observed risks?']
  of_those: ['(of|among) (these|those|whom|which|them)']
  explains_scale: ['is (chance|perfect|ideal)', 'means', 'indicates', 'represents', 'denotes', 'or (more|less|above|higher|lower)']
  respectively: [respectively]
  # Rates that were averaged or corrected one by one need not fit a single two-by-two table.
  averaged: [mean, median, 'averaged?', macro, weighted, corrected, 'cross.validat\w+', 'folds?', pooled, 'differences?', less]
  # Between a measure's name and a number, these show that the number is not the measure's value.
  not_its_value: [by, than, above, below, over, under, 'exceed\w*', least, most, within, threshold, 'cut.?offs?', 'differen\w+',
                  'chang\w+', gain, 'improve\w*', increment, 'optimism(?!.(corrected|adjusted))', 'ideal(ly)?', perfect, less, minus,
                  delta, Δ, SD, SE, 'range[ds]?', ranging, between, target, 'assum\w+', 'anticipat\w+', width,
                  '[χx][2²]', 'chi.squared?', Hosmer, '(high|low|great|small)er at']
  # Before a measure's name, these do the same.
  not_the_measure: ['differences? in( the)?', 'changes? in( the)?', 'gain in', 'increase in( the)?', 'optimism (in|of)( the)?',
                    delta, Δ, anticipated, assumed, 'assuming an?', expected, target, ideal, perfect]
  # A number that follows one of these is a name or a place.
  numbered: ['tables?', 'fig(ure)?s?\.?', 'models?', 'sections?', appendix, 'items?', 'days?', 'weeks?', 'months?', 'years?', time, stage,
             grade, class, type, group, version, step, phase, level, 'ref\.?']
  # A number that is followed by one of these is an amount of something else.
  units: ['(hours?|h|days?|weeks?|months?|years?)', '(?-i:mg|mcg|[µμ]g|IU)(?!/d?[lL])', fold, times, 'points?',
          '(risk )?thresholds?', 'cut.?offs?', CI, confidence,
          prediction interval, '(and [\d.]+% )?(quantile|percentile)s?']
  clause_break: [and, but, whereas, while, 'vs\.?', versus, 'compared (with|to)', against, than, '(fell|falling|rose|dropped) to', 'to(?= $)']

  # For holding a paper to a run.
  apparent: ['apparent(ly)?', uncorrected, unadjusted for optimism, 'before (\w+ )?correction', without correction]
  corrected: ['(optimism|bias|bootstrap).(corrected|adjusted)', corrected, 'correcti(on|ng)', 'adjust\w+ for optimism',
              'internal(ly)?.validat\w+', 'bootstrap.validat\w+']
  internal: ['internal(ly)?.(validat|test)\w*', 'split.(sample.)?validat\w+']  # may also be in rows that were held out
  development: ['(development|derivation|training) (cohort|set|sample|data\w*)', '(in|at|for) (development|derivation)', '(^|(?<=\| ))(development|derivation|training)']
  validation: ['(?<!internal )(?<!bootstrap )(validation|test(ing)?|held.out) (cohort|set|sample|data\w*)',
               '(external|temporal|geographic\w*)(ly)?.validat\w+', '(^|(?<=\| ))validation']
  # What is said to be "5-year" or "by 5 years", and what shows that a time which follows it belongs to something else.
  at_a_time: ['risks?', 'probabilit(y|ies)', 'predict(s|ed|ing|ions?)?', mortality, survival, incidence, 'outcomes?', 'events?', 'deaths?',
              horizon, 'AUCs?', 'AUROCs?', 'Brier', performance, discrimination, calibration]
  another_time: ['measur\w+', 'record\w+', 'collect\w+', 'obtain\w+', taken, available, 'aged?', older, 'exclu\w+', 'follow\w+',
                 'predictors?', 'variables?', using, from, who, 'admi\w+']
  predicting: ['predict(s|ing)', 'predicts? the', 'to (predict|estimate)', '(is|was|were) predicted', 'prediction (models? )?(of|for)', horizon,
               '(primary|main) (outcome|end.?point)', 'outcome (was|is)']
  either_cohort: [development, derivation, training, validation, 'test(ing)?']
  median_follow_up: ['median follow.up( time)? (was|of)']
  other_study: ['et al', 'they (found|showed)', 'their (study|model|cohort)', colleagues, 'previous(ly)?', 'prior (stud|work|model)\w*', 'earlier (stud|work|model|report)\w*', published,
                literature, 'other (stud|model|score)\w*', 'existing', 'meta.analys\w+', 'systematic review',
                'original (stud|paper|publication|report)\w*', 'elsewhere', 'reported']
  own_study: [our, 'we (found|observed)', 'this (study|model|cohort)', 'the present', 'the (final|new) model']
  subgroups: ['sub.?groups?', 'stratified', 'strata', fairness]
  sites: ['sites?', 'cent(re|er)s?', hospitals, 'internal.external', 'clusters?']
  sensitivity_analysis: ['sensitivity analys[ie]s']
  comparison: ['compar(ator|ison)s?']
  updating: ['recalibrat\w+', 'updat\w+', 'shr[iu]nk\w*']
  planning: ['sample size', 'assum\w+', 'anticipat\w+', 'Riley']
  by_site: ['(by|each|per|across|between|over|one) (site|cent(re|er)|hospital|cluster)s?', 'internal.external']
  earlier_runs: ['(earlier|other|previous) (runs?|analyses|specifications?)', 'were (also )?tried', 'audit trail']
  common_in_titles: ['models?', 'analys[ie]s', with, without, only, 'scores?', risk, primary, shared, rows, 'patients?', outcome,
    slope, intercept, baseline]
  other_limits: ['prediction interval', 'range', 'IQR', 'interquartile', '(80|90|99) ?%']
  out_of: ['^(of|among)( the| all| these)?', 'a total of', 'in all,?']
  screened: [screened, identified, assessed, admitted, database, registry]
  # What follows a number of events, perhaps after its percentage.
  counted_events: ['(\w+ )?(\([\d.]+ ?%\) )?(\w+ )?(had|with|developed|experienced) the (primary )?(outcome|event)', '(outcome )?events(?! per)']
  events_row: ['((no\.?|number) of )?(outcome )?events( (by|within|at) [\d.]+ \w+)?']
  events_label: ['events?', 'with (the )?outcome']

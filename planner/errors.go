package planner

import (
	"strconv"

	"github.com/joinsql/joinsql/internal/sqlerr"
)

// counted returns "1 column", "2 columns" and the like.
func counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}

// Names.
const (
	ambiguousAlias     sqlerr.Class = "AMBIGUOUS_LATERAL_COLUMN_ALIAS"
	ambiguousField     sqlerr.Class = "AMBIGUOUS_REFERENCE_TO_FIELDS"
	ambiguousReference sqlerr.Class = "AMBIGUOUS_REFERENCE"
	cannotExpandStar   sqlerr.Class = "CANNOT_RESOLVE_STAR_EXPAND"
	exceptOverlaps     sqlerr.Class = "EXCEPT_OVERLAPPING_COLUMNS"
	fieldNotFound      sqlerr.Class = "FIELD_NOT_FOUND"
	invalidExtractBase sqlerr.Class = "INVALID_EXTRACT_BASE_FIELD_TYPE"
	invalidExtractKey  sqlerr.Class = "INVALID_EXTRACT_FIELD_TYPE"
	invalidStar        sqlerr.Class = "INVALID_USAGE_OF_STAR_OR_REGEX"
	noColumnsInScope   sqlerr.Class = "UNRESOLVED_COLUMN.WITHOUT_SUGGESTION"
	unboundParameter   sqlerr.Class = "UNBOUND_SQL_PARAMETER"
	unresolvedUsing    sqlerr.Class = "UNRESOLVED_USING_COLUMN_FOR_JOIN"
)

// Expressions.
const (
	differentOperands   sqlerr.Class = "DATATYPE_MISMATCH.BINARY_OP_DIFF_TYPES"
	duplicateLambdaArg  sqlerr.Class = "INVALID_LAMBDA_FUNCTION_CALL.DUPLICATE_ARG_NAMES"
	filterNotBoolean    sqlerr.Class = "DATATYPE_MISMATCH.FILTER_NOT_BOOLEAN"
	inLengthMismatch    sqlerr.Class = "DATATYPE_MISMATCH.IN_SUBQUERY_LENGTH_MISMATCH"
	inTypeMismatch      sqlerr.Class = "DATATYPE_MISMATCH.IN_SUBQUERY_DATA_TYPE_MISMATCH"
	invalidTypedLiteral sqlerr.Class = "INVALID_TYPED_LITERAL"
	joinNotBoolean      sqlerr.Class = "JOIN_CONDITION_IS_NOT_BOOLEAN_TYPE"
	lambdaArity         sqlerr.Class = "INVALID_LAMBDA_FUNCTION_CALL.NUM_ARGS_MISMATCH"
	misplacedLambda     sqlerr.Class = "INVALID_LAMBDA_FUNCTION_CALL.NON_HIGHER_ORDER_FUNCTION"
	misplacedExpression sqlerr.Class = "UNSUPPORTED_EXPR_FOR_OPERATOR"
	namedArguments      sqlerr.Class = "NAMED_PARAMETERS_NOT_SUPPORTED"
	scalarSubqueryWidth sqlerr.Class = "INVALID_SUBQUERY_EXPRESSION.SCALAR_SUBQUERY_RETURN_MORE_THAN_ONE_OUTPUT_COLUMN"
	unsupportedClause   sqlerr.Class = "INVALID_SQL_SYNTAX.FUNCTION_WITH_UNSUPPORTED_SYNTAX"
)

// Grouping and ordering.
const (
	groupByAggregate    sqlerr.Class = "GROUP_BY_AGGREGATE"
	groupByPosAggregate sqlerr.Class = "GROUP_BY_POS_AGGREGATE"
	groupByPosition     sqlerr.Class = "GROUP_BY_POS_OUT_OF_RANGE"
	groupingMismatch    sqlerr.Class = "GROUPING_COLUMN_MISMATCH"
	groupingIDMismatch  sqlerr.Class = "GROUPING_ID_COLUMN_MISMATCH"
	groupingTooLarge    sqlerr.Class = "GROUPING_SIZE_LIMIT_EXCEEDED"
	invalidLimit        sqlerr.Class = "INVALID_LIMIT_LIKE_EXPRESSION"
	invalidWhere        sqlerr.Class = "INVALID_WHERE_CONDITION"
	invalidWithinGroup  sqlerr.Class = "INVALID_WITHIN_GROUP_EXPRESSION"
	misplacedGrouping   sqlerr.Class = "UNSUPPORTED_GROUPING_EXPRESSION"
	missingAggregation  sqlerr.Class = "MISSING_AGGREGATION"
	missingGroupBy      sqlerr.Class = "MISSING_GROUP_BY"
	nestedAggregate     sqlerr.Class = "NESTED_AGGREGATE_FUNCTION"
	orderByPosition     sqlerr.Class = "ORDER_BY_POS_OUT_OF_RANGE"
	starGroupByPosition sqlerr.Class = "STAR_GROUP_BY_POS"
	unresolvedGroupAll  sqlerr.Class = "UNRESOLVED_ALL_IN_GROUP_BY"
)

// Windows and generators.
const (
	distinctWindow     sqlerr.Class = "DISTINCT_WINDOW_FUNCTION_UNSUPPORTED"
	frameInvalidBound  sqlerr.Class = "DATATYPE_MISMATCH.SPECIFIED_WINDOW_FRAME_INVALID_BOUND"
	frameOffsetType    sqlerr.Class = "DATATYPE_MISMATCH.SPECIFIED_WINDOW_FRAME_UNACCEPTED_TYPE"
	frameReversed      sqlerr.Class = "DATATYPE_MISMATCH.SPECIFIED_WINDOW_FRAME_WRONG_COMPARISON"
	frameUnwanted      sqlerr.Class = "WINDOW_FUNCTION_AND_FRAME_MISMATCH"
	generatorAliases   sqlerr.Class = "UDTF_ALIAS_NUMBER_MISMATCH"
	misplacedGenerator sqlerr.Class = "UNSUPPORTED_GENERATOR.NESTED_IN_EXPRESSIONS"
	missingOver        sqlerr.Class = "WINDOW_FUNCTION_WITHOUT_OVER_CLAUSE"
	missingWindow      sqlerr.Class = "MISSING_WINDOW_SPECIFICATION"
	multipleAliases    sqlerr.Class = "MULTI_ALIAS_WITHOUT_GENERATOR"
	notAGenerator      sqlerr.Class = "UNSUPPORTED_GENERATOR.NOT_GENERATOR"
	notAWindowFunction sqlerr.Class = "UNSUPPORTED_EXPR_FOR_WINDOW"
	rangeInvalidType   sqlerr.Class = "DATATYPE_MISMATCH.RANGE_FRAME_INVALID_TYPE"
	rangeManyOrders    sqlerr.Class = "DATATYPE_MISMATCH.RANGE_FRAME_MULTI_ORDER"
	rangeWithoutOrder  sqlerr.Class = "DATATYPE_MISMATCH.RANGE_FRAME_WITHOUT_ORDER"
	repeatedWindow     sqlerr.Class = "INVALID_SQL_SYNTAX.REPETITIVE_WINDOW_DEFINITION"
	windowWithoutOrder sqlerr.Class = "WINDOW_FUNCTION_FRAME_NOT_ORDERED"
)

// Relations.
const (
	aliasArity           sqlerr.Class = "ASSIGNMENT_ARITY_MISMATCH"
	cannotMergeTypes     sqlerr.Class = "CANNOT_MERGE_INCOMPATIBLE_DATA_TYPE"
	columnCountMismatch  sqlerr.Class = "NUM_COLUMNS_MISMATCH"
	duplicateCTE         sqlerr.Class = "DUPLICATED_CTE_NAMES"
	incompatibleColumn   sqlerr.Class = "INCOMPATIBLE_COLUMN_TYPE"
	incompatibleView     sqlerr.Class = "INCOMPATIBLE_VIEW_SCHEMA_CHANGE"
	inlineTableFailed    sqlerr.Class = "INVALID_INLINE_TABLE.FAILED_SQL_EXPRESSION_EVALUATION"
	inlineTableTypes     sqlerr.Class = "INVALID_INLINE_TABLE.INCOMPATIBLE_TYPES_IN_INLINE_TABLE"
	inlineTableWidth     sqlerr.Class = "INVALID_INLINE_TABLE.NUM_COLUMNS_MISMATCH"
	invalidLateralJoin   sqlerr.Class = "INVALID_LATERAL_JOIN_TYPE"
	invalidRecursiveCTE  sqlerr.Class = "INVALID_RECURSIVE_CTE"
	misplacedRecursion   sqlerr.Class = "INVALID_RECURSIVE_REFERENCE.PLACE"
	pivotNeedsAggregate  sqlerr.Class = "AGGREGATE_EXPRESSION_REQUIRED_FOR_PIVOT"
	pivotValueType       sqlerr.Class = "PIVOT_VALUE_DATA_TYPE_MISMATCH"
	recursiveUnion       sqlerr.Class = "UNION_NOT_SUPPORTED_IN_RECURSIVE_CTE"
	setOperationOnMap    sqlerr.Class = "UNSUPPORTED_FEATURE.SET_OPERATION_ON_MAP_TYPE"
	unknownTableFunction sqlerr.Class = "UNRESOLVABLE_TABLE_VALUED_FUNCTION"
	unpivotValueCount    sqlerr.Class = "UNPIVOT_VALUE_SIZE_MISMATCH"
	unpivotValueType     sqlerr.Class = "UNPIVOT_VALUE_DATA_TYPE_MISMATCH"
	viewsTooDeep         sqlerr.Class = "VIEW_EXCEED_MAX_NESTED_DEPTH"
)

// INSERT.
const (
	cannotFindData    sqlerr.Class = "INCOMPATIBLE_DATA_FOR_TABLE.CANNOT_FIND_DATA"
	cannotStore       sqlerr.Class = "INCOMPATIBLE_DATA_FOR_TABLE.CANNOT_SAFELY_CAST"
	duplicateColumn   sqlerr.Class = "COLUMN_ALREADY_EXISTS"
	extraColumns      sqlerr.Class = "INCOMPATIBLE_DATA_FOR_TABLE.EXTRA_COLUMNS"
	staticColumnGiven sqlerr.Class = "STATIC_PARTITION_COLUMN_IN_INSERT_COLUMN_LIST"
	tooFewColumns     sqlerr.Class = "INSERT_COLUMN_ARITY_MISMATCH.NOT_ENOUGH_DATA_COLUMNS"
	tooManyColumns    sqlerr.Class = "INSERT_COLUMN_ARITY_MISMATCH.TOO_MANY_DATA_COLUMNS"
)

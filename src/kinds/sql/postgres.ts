import { loadModule, parseSync } from 'libpg-query';
import type { Facts, Walker } from './facts.js';
import {
  type Condition,
  type CteScope,
  columnTest,
  enterWith,
  hasOnly,
  isNode,
  NO_SCOPE,
  type Node,
  qualified,
  restricts,
  spoken,
  wordSet,
} from './tree.js';

const STATEMENT = /^[A-Z]\w+Stmt$/;
const READS = wordSet('SelectStmt ExplainStmt VariableShowStmt');
const ORDINARY_WRITES = wordSet(`
  InsertStmt UpdateStmt DeleteStmt MergeStmt CopyStmt TransactionStmt LockStmt NotifyStmt VacuumStmt ReindexStmt
  CreateStmt CreateTableAsStmt CreateSchemaStmt CreateSeqStmt CreateEnumStmt CreateDomainStmt CreateStatsStmt
  CompositeTypeStmt IndexStmt ViewStmt CommentStmt RefreshMatViewStmt RenameStmt AlterTableStmt AlterSeqStmt
  AlterEnumStmt DropStmt TruncateStmt DropdbStmt DropOwnedStmt`);
const HOLDS_DATA = wordSet('OBJECT_TABLE OBJECT_SCHEMA OBJECT_FOREIGN_TABLE');
const RELATIONS = wordSet('OBJECT_TABLE OBJECT_FOREIGN_TABLE OBJECT_VIEW OBJECT_MATVIEW');
/** `(x).f` and `t.f` call `f(x)` when there is no such field, so fields that are named like server functions count. */
const SERVER_FUNCTION = /^(pg_|lo_(import|export|unlink|creat|get|close)|dblink|nextval$|ts_stat$)/;

const namesIn = (list: readonly Node[] = []): (string | undefined)[] => list.map((item) => item.String?.sval);
const hasColumn = (node: Node): boolean =>
  Boolean(node.ColumnRef) || Object.values(node).some((child) => isNode(child) && hasColumn(child));

function describeCondition(node: Node, table?: string): Condition {
  const { BoolExpr: logic, A_Expr: comparison, BooleanTest: test, NullTest: nullTest, SubLink: link } = node;
  if (link && table && selectsItself(link, table)) return { all: [link.subselect.SelectStmt.whereClause] };
  if (test) return { all: [test.arg] };
  if (logic) return logic.boolop === 'AND_EXPR' ? { all: logic.args } : { any: logic.args };
  const namesColumn = hasColumn(node) || 'CurrentOfExpr' in node;
  const column = nullTest?.nulltesttype === 'IS_NOT_NULL' && operandOf(nullTest.arg).column;
  if (column) return { namesColumn, tests: [{ column, operator: 'IS NOT NULL' }] };
  if (!comparison) return { namesColumn };
  const likePattern = /LIKE/.test(comparison.kind) ? comparison.rexpr?.A_Const?.sval?.sval : undefined;
  const sides = [comparison.lexpr, comparison.rexpr] as const;
  const operators = comparison.kind === 'AEXPR_BETWEEN' ? ['>=', '<='] : [];
  const tests = (sides[1]?.List?.items ?? [sides[1]]).map((value: Node, at: number) =>
    columnTest(operators[at] ?? comparison.name?.[0]?.String?.sval, operandOf(sides[0]), operandOf(value)),
  );
  return { namesColumn, sides, likePattern, tests };
}

/** `id IN (SELECT id FROM t)`, where `t` is the table that is changed. */
function selectsItself({ testexpr, subselect }: Node, table: string): boolean {
  const select = subselect.SelectStmt;
  const { column } = operandOf(testexpr);
  return (
    column !== undefined &&
    hasOnly(select, 'targetList fromClause whereClause sortClause distinctClause') &&
    select.fromClause?.length === 1 &&
    select.fromClause[0].RangeVar?.relname === table &&
    operandOf(select.targetList?.[0].ResTarget.val).column === column
  );
}

/** The parser leaves out a zero and an empty string. */
function operandOf({ ColumnRef: column, A_Const: constant }: Node = {}) {
  const number = constant?.ival ? (constant.ival.ival ?? 0) : constant?.fval?.fval;
  return { column: column?.fields.at(-1).String?.sval, value: constant?.sval ? (constant.sval.sval ?? '') : number };
}

function needCondition(verb: string, condition: Node | undefined, { relation }: Node, facts: Facts): void {
  if (!restricts(condition, (part) => describeCondition(part, relation.relname))) facts.note('unconditional', verb);
}

function noteField(parts: readonly Node[], facts: Facts): void {
  for (const name of namesIn(parts)) if (name && SERVER_FUNCTION.test(name)) facts.functions.add(name);
}

type Handler = (node: Node, facts: Facts) => void;

/** What a node does when it runs. */
const ACTIONS = new Map<string, Handler>(
  Object.entries({
    intoClause: (_, facts) => facts.raise('write'),
    lockingClause: (_, facts) => facts.raise('write'),
    UpdateStmt: (node, facts) => needCondition('UPDATE', node.whereClause, node, facts),
    DeleteStmt: (node, facts) => needCondition('DELETE', node.whereClause, node, facts),
    MergeStmt(node, facts) {
      for (const { MergeWhenClause: clause } of node.mergeWhenClauses) {
        if (!/UPDATE|DELETE/.test(clause.commandType) || restricts(clause.condition, describeCondition)) continue;
        needCondition('MERGE', clause.matchKind === 'MERGE_WHEN_MATCHED' ? node.joinCondition : undefined, node, facts);
      }
    },
    TruncateStmt: (_, facts) => facts.note('drop', 'TRUNCATE'),
    DropdbStmt: (_, facts) => facts.note('drop', 'DROP DATABASE'),
    DropOwnedStmt: (_, facts) => facts.note('drop', 'DROP OWNED'),
    DropRoleStmt: (_, facts) => facts.note('data_loss', 'DROP ROLE'),
    DropStmt(node, facts) {
      facts.note(HOLDS_DATA.has(node.removeType) ? 'drop' : 'data_loss', `DROP ${spoken(node.removeType)}`);
      if (!RELATIONS.has(node.removeType)) return;
      for (const object of node.objects) facts.tables.add(qualified(namesIn(object.List?.items)));
    },
    AlterTableCmd(node, facts) {
      if (node.subtype === 'AT_DropColumn') facts.note('data_loss', 'DROP COLUMN');
    },
    CopyStmt(node, facts) {
      if (node.filename) facts.note('server_files', 'COPY');
    },
    DoStmt: (_, facts) => facts.raise('destructive'),
  } satisfies Record<string, Handler>),
);

/** What a node names, whether or not it runs. */
const MENTIONS = new Map<string, Handler>(
  Object.entries({
    FuncCall: (node, facts) => void facts.functions.add(qualified(namesIn(node.funcname))),
    A_Indirection: (node, facts) => noteField(node.indirection, facts),
    ColumnRef: (node, facts) => noteField(node.fields.slice(1), facts),
    A_Const(node, facts) {
      if (node.sval?.sval) facts.literals.add(node.sval.sval);
    },
  } satisfies Record<string, Handler>),
);

/** A plain EXPLAIN plans its statement and does not run it. */
function runsInside(explain: Node): boolean {
  return explain.options?.some((option: Node) => option.DefElem.defname === 'analyze') ?? false;
}

function walkStatement(statement: Node, facts: Facts): void {
  const runs = !statement.ExplainStmt || runsInside(statement.ExplainStmt);

  function walk(node: Node, outer: CteScope): void {
    if (Array.isArray(node)) {
      for (const item of node) if (isNode(item)) walk(item, outer);
      return;
    }
    const scope = node.withClause ? enter(node.withClause, outer) : outer;
    if (node.relname) facts.tables.add(qualified([node.schemaname, node.relname]));
    for (const key in node) {
      const child = node[key];
      if (!isNode(child) || key === 'withClause') continue;
      // The table that a statement changes is held under another key, and is never a common table expression.
      if (key === 'RangeVar' && !child.schemaname && scope.has(child.relname)) continue;
      if (runs && STATEMENT.test(key) && !READS.has(key)) {
        if (ORDINARY_WRITES.has(key)) facts.raise('write');
        else facts.note('opaque', spoken(key));
      }
      if (runs) ACTIONS.get(key)?.(child, facts);
      MENTIONS.get(key)?.(child, facts);
      // `FOR UPDATE OF` names aliases, not tables.
      if (key !== 'lockingClause') walk(child, scope);
    }
  }

  function enter(clause: Node, outer: CteScope): CteScope {
    const members = clause.ctes.map(({ CommonTableExpr: member }: Node) => [member.ctename, member]);
    return enterWith(members, clause.recursive === true, outer, walk);
  }

  walk(statement, NO_SCOPE);
}

export async function loadPostgres(): Promise<Walker> {
  await loadModule();
  return (text, facts) => {
    for (const { stmt } of parseSync(text).stmts ?? []) walkStatement(stmt ?? {}, facts);
  };
}

-- Three well-known map joins from Hive and Spark, as they are usually typed.
Select /*+ MAPJOIN(b) */ a.key, a.value from a join b on a.key = b.key;

-- The equality in WHERE becomes the join's key.
SELECT /*+ MAPJOIN (rt) */ * FROM range(100) lf inner join range(1000) rt WHERE lf.id = rt.id;

-- The hint counts in spite of its space. Nothing joins I and C, and a warning says so.
select /* + broadcast (I) */ C.* from dw_cmc_instnc_chdu I join dw_cmc_cntct C where C.dt >= '20150101';
